"""The Atom feed of a book's releases."""

from datetime import date
from urllib.parse import urljoin
from uuid import NAMESPACE_URL, uuid5

from rulewright.site.links import Links
from rulewright.site.markup import one_line
from rulewright.site.rendering import Templates
from rulewright.site.volumes import Volume

# Atom insists on a date, and the day of the build would make every build differ.
_UNDATED = date(1970, 1, 1)


def feed_of(volume: Volume, templates: Templates, site_url: str | None) -> bytes:
    page = volume.page("releases")
    url = urljoin(site_url, page.url) if site_url else page.url.rpartition("/")[2]
    items = []
    day = latest = _UNDATED
    for release in reversed(volume.releases):
        if release.version is not None:
            day = _day(release.date) or day
            latest = max(latest, day)
            html = Links(volume.places).resolve(
                templates.render("feed-entry.html", release=release), page.page
            )
            items.append(
                {"release": release, "id": _id(volume, release.version), "day": day, "html": one_line(html)}
            )
    feed = templates.render(
        "feed.xml", book=volume, url=url, id=_id(volume, ""), updated=latest, items=items[::-1]
    )
    return one_line(feed).encode()


def _id(volume: Volume, version: str) -> str:
    """The same wherever the site is put, so that a move does not make old releases look new."""
    return uuid5(NAMESPACE_URL, f"rulewright:{volume.name}@{version}").urn


def _day(written: str | None) -> date | None:
    try:
        return date.fromisoformat(written or "")
    except ValueError:
        return None
