<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title()}, ${period}</title>
<style>
  :root { --ink: #1c2733; --quiet: #566473; --rule: #d9dfe6; --warning: #a23b00; }
  * { box-sizing: border-box; }
  body { max-width: 66rem; margin: 0 auto; padding: 2rem 1.25rem; color: var(--ink);
         background: #fff; font: 15px/1.45 system-ui, sans-serif; }
  h1 { margin: 0; font-size: 1.9em; overflow-wrap: anywhere; }
  h2 { margin: 2.5rem 0 .75rem; padding-bottom: .25rem; border-bottom: 2px solid; }
  h3 { margin: 1.75rem 0 .5rem; font-size: 1.05em; }
  h2, h3 { break-after: avoid; }
  a { color: #17569b; }
  p { margin: .4rem 0; }
  .quiet, dd, thead th { color: var(--quiet); }
  .warning { color: var(--warning); font-weight: 600; }
  .scroll { overflow-x: auto; }
  .pair { display: flex; flex-wrap: wrap; gap: 0 2.5rem; }
  .pair > * { flex: 1 1 16rem; max-width: 100%; break-inside: avoid; }
  table { width: 100%; border-collapse: collapse; font-size: .92em; }
  th, td { padding: .3em .55em; border-bottom: 1px solid var(--rule); text-align: right;
           white-space: nowrap; font-variant-numeric: tabular-nums; }
  thead th { font-weight: 600; vertical-align: bottom; }
  tr { break-inside: avoid; }
  tr > :first-child { padding-left: 0; text-align: left; }
  .text { min-width: 7em; text-align: left; white-space: normal; overflow-wrap: anywhere; }
  .bar { display: block; width: 9em; height: .85em; }
  figure { margin: 0; break-inside: avoid; }
  .months { display: block; width: calc(100% - 6.5em); height: 12em; margin: 1.2em 0 2.2em 6.5em;
            overflow: visible; }
  .months text { fill: var(--quiet); font-size: .8em; }
  .grid { stroke: var(--rule); }
  .even { stroke: var(--ink); stroke-width: 2; }
  .used { fill: #17569b; }
  .reserved { fill: #7db4e6; }
  .expired { fill: #dd8419; }
  .available { fill: #dfe4ea; }
  .key { margin-right: 1.2em; color: var(--quiet); font-size: .88em; white-space: nowrap; }
  .key svg { width: .9em; height: .9em; margin-right: .35em; vertical-align: -.1em; }
  dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem; break-inside: avoid; }
  dt { font-weight: 600; }
  dd { margin: 0; }
  @media screen and (max-width: 55rem) { .months .label:nth-of-type(even) { display: none; } }
  @page { margin: 14mm; }
  @media print {
    body { max-width: none; padding: 0; font-size: 9pt; }
    a { color: inherit; text-decoration: none; }
    .scroll { overflow: visible; }
    .bar { width: 6em; }
    section + section { break-before: page; }
  }
</style>
</head>
<body>
<header>
  <h1>${title()}</h1>
  <p class="quiet">${period}, as of ${as_of}. Amounts are in hours.</p>
</header>
% if sections:
<main>
  <h2>Summary</h2>
  <div class="scroll"><table id="summary">
    <thead><tr><th>Unit</th>${outcome_headings()}</tr></thead>
    % for section in sections:
    <tr><td><a href="#unit-${section.total.unit}">${section.total.unit}</a></td>${outcome(section.total)}</tr>
    % endfor
  </table></div>
  <p>${keys(charts.SHARES)}</p>
  ${glossary()}
  % for section in sections:
  <section id="unit-${section.total.unit}">
    <h2>${section.total.unit}</h2>
    ${month_chart(section)}
    % if section.is_long:
    <div class="pair">${running_out(section.running_out)}${behind(section.behind)}</div>
    <p>All ${f"{len(section.projects):,}"} projects are <a href="#projects-${section.total.unit}">listed at the end</a>.</p>
    % elif not only_project:
    <h3>By project</h3>
    ${project_table(section.projects)}
    % endif
    <div class="pair">${month_table(section.months)}${site_table(section.sites)}</div>
    ${user_table(section.users)}
    ${statement_table(section.statement)}
  </section>
  % endfor
  % for section in sections:
  % if section.is_long:
  <section id="projects-${section.total.unit}">
    <h2>${section.total.unit} by project</h2>
    ${project_table(section.projects)}
  </section>
  % endif
  % endfor
</main>
% else:
<main><h2>Summary</h2><p>No credit was granted or used in this period.</p></main>
% endif
</body>
</html>

<%def name="title()">Credit report${f" for {only_project}" if only_project else ""}</%def>

<%def name="keys(kinds)">
% for kind in kinds:
<span class="key"><svg aria-hidden="true"><rect class="${kind}" width="100%" height="100%"/></svg>${kind.title()}</span>
% endfor
</%def>

<%def name="outcome_headings()">\
<th></th><th>Granted</th><th>Used</th><th>Reserved</th><th>Expired</th><th>Available</th><th>Pace</th><th>Runs out</th>\
</%def>

<%def name="outcome(row)">\
<td><svg class="bar" aria-hidden="true">\
% for part in charts.shares(row):
<rect class="${part.kind}" x="${round(part.offset, 1)}%" width="${round(part.length, 1)}%" height="100%"/>\
% endfor
</svg></td>\
% for amount in (row.granted, row.used, row.reserved, row.expired, row.available):
<td>${hours(amount)}</td>\
% endfor
<td>${percent(row.pace)}</td><td class="warning">${day(row.runs_out)}</td>\
</%def>

<%def name="glossary()">
<dl class="quiet">
  <dt>Reserved</dt><dd>Booked for time that is still to come.</dd>
  <dt>Expired</dt><dd>Left unused when its grant ended.</dd>
  <dt>Pace</dt><dd>Use so far against an even burn of the grants. 100% is on course.</dd>
  <dt>Runs out</dt><dd>When the credit will be gone at the average rate so far. Blank if it lasts.</dd>
</dl>
</%def>

<%def name="month_chart(section)">
<% chart = charts.by_month(section.months) %>
<figure>
  <svg class="months" role="img" aria-label="${section.total.unit} used and reserved each month, against an even burn">
    % for amount, height in chart.levels:
    <line class="grid" x2="100%" y1="${100 - height}%" y2="${100 - height}%"/>
    <text x="-8" y="${100 - height}%" dy=".35em" text-anchor="end">${hours(amount)}</text>
    % endfor
    % for column in chart.columns:
    % for part in column.segments:
    <rect class="${part.kind}" x="${column.left + column.width * .18}%" width="${column.width * .64}%" y="${100 - part.offset - part.length}%" height="${part.length}%"><title>${charts.month_name(column.month)}: ${hours(getattr(column.month, part.kind))} ${part.kind}</title></rect>
    % endfor
    % if column.even_burn:
    <line class="even" x1="${column.left + column.width * .06}%" x2="${column.left + column.width * .94}%" y1="${100 - column.even_burn}%" y2="${100 - column.even_burn}%"/>
    % endif
    % if column.label:
    <text class="label" x="${column.left + column.width / 2}%" y="100%" dy="1.5em" text-anchor="middle">${column.label}</text>
    % endif
    % endfor
  </svg>
  <figcaption>${keys(["used", "reserved"])}<span class="key"><svg aria-hidden="true"><line class="even" x2="100%" y1="50%" y2="50%"/></svg>Even burn</span></figcaption>
</figure>
</%def>

<%def name="remainder(rows, shown)">
% if len(rows) > shown:
<p class="quiet">And ${f"{len(rows) - shown:,}"} more.</p>
% elif not rows:
<p class="quiet">None.</p>
% endif
</%def>

<%def name="running_out(projects)">
<div>
  <h3>Projects that will run out early</h3>
  % if projects:
  <table>
    <thead><tr><th>Project</th><th>Available</th><th>Runs out</th></tr></thead>
    % for row in projects[:shortlist]:
    <tr><td class="text">${name(row)}</td><td>${hours(row.available)}</td><td class="warning">${day(row.runs_out)}</td></tr>
    % endfor
  </table>
  % endif
  ${remainder(projects, shortlist)}
</div>
</%def>

<%def name="behind(projects)">
<div>
  <h3>Projects under ${percent(slow_pace)} of an even burn</h3>
  % if projects:
  <table>
    <thead><tr><th>Project</th><th>Available</th><th>Expired</th><th>Pace</th></tr></thead>
    % for row in projects[:shortlist]:
    <tr><td class="text">${name(row)}</td><td>${hours(row.available)}</td><td>${hours(row.expired)}</td><td>${percent(row.pace)}</td></tr>
    % endfor
  </table>
  % endif
  ${remainder(projects, shortlist)}
</div>
</%def>

<%def name="month_table(months)">
<div>
  <h3>By month</h3>
  <div class="scroll"><table>
    <thead><tr><th>Month</th><th>Even burn</th><th>Used</th><th>Reserved</th><th>Expired</th></tr></thead>
    % for row in months:
    <tr><td>${charts.month_name(row)}</td><td>${hours(row.granted)}</td>${booked(row)}<td>${hours(row.expired)}</td></tr>
    % endfor
  </table></div>
</div>
</%def>

<%def name="booked(row)"><td>${hours(row.used)}</td><td>${hours(row.reserved)}</td></%def>

<%def name="site_table(sites)">
<div>
  <h3>By site</h3>
  % if sites:
  <table>
    <thead><tr><th>Site</th><th>Used</th><th>Reserved</th></tr></thead>
    % for row in sites:
    <tr><td class="text">${row.site}</td>${booked(row)}</tr>
    % endfor
  </table>
  % else:
  <p class="quiet">Nothing was booked.</p>
  % endif
</div>
</%def>

<%def name="user_table(users)">
% if users:
<h3>Users who booked the most</h3>
<div class="scroll"><table>
  <thead><tr><th>User</th><th class="text">Project</th><th>Used</th><th>Reserved</th></tr></thead>
  % for row in users[:shortlist]:
  <tr><td class="text">${row.user_id}</td><td class="text">${name(row)}</td>${booked(row)}</tr>
  % endfor
</table></div>
${remainder(users, shortlist)}
% endif
</%def>

<%def name="statement_table(lines)">
% if lines:
<h3>Statement</h3>
<p class="quiet">The balance is what is left of present and future grants, even beyond this period.</p>
<div class="scroll"><table class="statement">
  <thead><tr><th>Date</th><th class="text">Kind</th><th class="text">Grant</th><th class="text">By</th><th class="text">For</th><th>Amount</th><th>Balance</th></tr></thead>
  % for line in lines:
  <tr><td>${day(line.time)}</td>\
  % for words in (line.kind, line.reference, line.actor, line.reason or (line.booking_id and f"Booking {line.booking_id}")):
<td class="text">${words or ""}</td>\
  % endfor
<td>${exact(line.amount)}</td><td>${exact(line.balance)}</td></tr>
  % endfor
</table></div>
% endif
</%def>

<%def name="project_table(projects)">
<div class="scroll"><table class="projects">
  <thead><tr><th>Project</th>${outcome_headings()}</tr></thead>
  % for row in projects:
  <tr><td class="text">${name(row)}</td>${outcome(row)}</tr>
  % endfor
</table></div>
<p>${keys(charts.SHARES)}</p>
</%def>
