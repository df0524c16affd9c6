"""Alerts by e-mail."""

import contextlib
import logging
import re
import smtplib
import ssl
from collections.abc import Iterator
from email import policy, utils
from email.message import EmailMessage

from oslo_config import cfg

from reservation_credits.domain.errors import SiteUnavailable
from reservation_credits.services.cloud import Directory

LOG = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30
# Users can often set their own address, so anything but one plain address is passed over.
_ADDRESS = re.compile(r"(?!.*=\?)[\w.+'=-]+@[\w.-]+", re.ASCII)


class SmtpMailer:
    def __init__(self, options: cfg.ConfigOpts.GroupAttr, directory: Directory) -> None:
        self._options = options
        self._directory = directory

    def send(self, project_id: str, subject: str, body: str) -> None:
        options = self._options
        members = self._directory.addresses(project_id, options.mail_roles)
        recipients = sorted({*options.mail_to, *filter(_ADDRESS.fullmatch, members)})
        if not recipients:
            return
        message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
        message["From"] = options.mail_from
        message["To"] = ", ".join(recipients)
        message["Subject"] = _header_text(subject)
        message["Date"] = utils.formatdate(usegmt=True)
        message["Message-ID"] = utils.make_msgid(domain=options.mail_from.rpartition("@")[2])
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(body)
        try:
            with self._connection() as smtp:
                smtp.send_message(message, options.mail_from, recipients)
        except OSError as error:
            if not _is_final(error):
                raise SiteUnavailable("The mail server did not take an alert.") from error
            LOG.warning("The mail server refused an alert for project %s: %s", project_id, error)

    @contextlib.contextmanager
    def _connection(self) -> Iterator[smtplib.SMTP]:
        options = self._options
        smtp = smtplib.SMTP(options.smtp_host, options.smtp_port, timeout=_TIMEOUT_SECONDS)
        with contextlib.closing(smtp):
            if options.smtp_starttls:
                smtp.starttls(context=ssl.create_default_context())
            if options.smtp_user:
                smtp.login(options.smtp_user, options.smtp_password or "")
            yield smtp
            # The message has been taken, so a failure now must not have it sent again.
            with contextlib.suppress(OSError):
                smtp.quit()


def _header_text(text: str) -> str:
    """One line, with nothing that would be decoded as an encoded word."""
    return "".join(c if c.isprintable() else " " for c in text).replace("=?", "= ?")


def _is_final(error: OSError) -> bool:
    """Whether this message will never be taken, and so must not hold up the others."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
