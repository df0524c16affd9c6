"""The lowest mean carbon intensity or energy price first, by a time series in a file."""

import logging
import math
import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from reservation_credits.domain.offers import Offer, Wish
from reservation_credits.domain.sites import Site
from reservation_credits.domain.spans import Minute, Span
from reservation_credits.rankings import series_file
from reservation_credits.rankings.measured import Measured, best_starts, starts_in_reach
from reservation_credits.rankings.series import Series

LOG = logging.getLogger(__name__)


class Greenest(Measured):
    def __init__(self, settings: Mapping[str, str]) -> None:
        super().__init__(settings)
        self.is_usable = bool(settings.get("intensity_file"))
        self._path = Path(settings.get("intensity_file", ""))
        self._lock = threading.Lock()
        self._version: object = None
        self._columns: dict[str, Series] = {}
        self._sites_without: set[str] = set()

    def measure(self, offer: Offer, site: Site) -> float:
        if not (series := self._series(site)):
            return math.inf
        return float(series.means(np.array([offer.span.start]), offer.span.minutes)[0])

    def promising_starts(self, wish: Wish, site: Site) -> list[Minute]:
        """A mean is at its lowest where the booking starts or ends with a value, or at the last."""
        if not (series := self._series(site)):
            return []
        duration, edges = wish.span.minutes, series.edges
        reach = starts_in_reach(wish).within(Span(int(edges[0]), int(edges[-1]) - duration + 1))
        turns = np.concatenate([edges, edges - duration, [reach.end - 1]])
        starts = np.append(turns[(turns >= reach.start) & (turns < reach.end)], wish.span.start)
        means = series.means(starts, duration)
        return best_starts(dict(zip(starts.tolist(), means.tolist(), strict=True)), wish)

    def _series(self, site: Site) -> Series | None:
        with self._lock:
            self._refresh()
            columns = self._columns
            series = columns.get(site.name.casefold()) or columns.get(series_file.DEFAULT_COLUMN)
            if columns and not series and site.name not in self._sites_without:
                self._sites_without.add(site.name)
                LOG.warning("Intensity file %s has no column for site %s", self._path, site.name)
            return series

    def _refresh(self) -> None:
        """Each version of the file is read once, so each fault is logged once."""
        version: object
        try:
            stat = self._path.stat()
            version = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        except OSError as error:
            version = error.errno
        if version == self._version:
            return
        self._version = version
        try:
            self._columns, self._sites_without = series_file.read(self._path), set()
        except (OSError, ValueError) as error:
            meanwhile = "by its last good version" if self._columns else "earliest first"
            LOG.warning(
                "Cannot read intensity file %s: %s. Offers are ranked %s.",
                self._path,
                error,
                meanwhile,
            )
