"""Remove a web page's menus, banners, comments and footer.

Libraries for this keep the one element that looks most like an article, which of a novel is one
chapter. Here everything stays unless there is a reason to remove it.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_LANDMARKS = """nav, aside, footer, [role=navigation], [role=banner], [role=contentinfo],
    [role=complementary], [role=search], [role=dialog]"""
_NAMED = ":is(div, section, ul, ol, table, td, p, header):is([class], [id])"
_FURNITURE = re.compile(
    r"(?<![a-z])((top|main|side|sub|site)?(nav|navbar|navigation|menu|menubar)|breadcrumbs?|sidebar"
    r"|masthead|banner|foot|[a-z]*footer[a-z]*|cookies?|consent|share|sharing|social|related"
    r"|comments?|newsletter|subscribe|promo|ads?|advert[a-z]*|pagination|byline|copyright|toc"
    r"|popup|modal)(?![a-z])|^(site|page|global)?[-_]?header$"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_COPYRIGHT = re.compile(r"©|\([cC]\) \d{4}|[Cc]opyright\W+\d{4}|All [Rr]ights [Rr]eserved")
# The whole text of a link to a note, or to the heading that it stands in.
_LINK_MARK = re.compile(r"[#§¶↩↑*]|\[\d+\]")
_MAX_LINKED_SHARE = 0.5
_MAX_CAPTION_CHARACTERS = 40
_MAX_NOTICE_CHARACTERS = 200
_MIN_PROSE_CHARACTERS = 100


def remove(page: LexborHTMLParser, selector: str) -> None:
    for node in page.css(selector):
        node.decompose(recursive=False)


def remove_boilerplate(page: LexborHTMLParser) -> None:
    if (body := page.body) is None:
        return
    _remove_landmarks(body)
    _keep_marked_content(body)
    _remove_furniture(body)
    _remove_lists_of_links(body)
    _remove_copyright_notices(body)


def _keep_marked_content(body: LexborNode) -> None:
    """Where the page says which part is its content, leave nothing else but its heading."""
    for selector in ("main, [role=main]", "[itemprop=articleBody], article"):
        found = [node for node in body.css(selector) if _size(node) > _MIN_PROSE_CHARACTERS]
        # Several are chapters or posts. A small one is a teaser beside unmarked content.
        if len(found) != 1 or _size(found[0]) < _size(body) / 4:
            continue
        node = found[0]
        has_heading = node.css_first("h1") is not None
        while node.parent and node.tag != "body":
            for other in list(node.parent.iter(include_text=True)):
                if other.mem_id != node.mem_id and (has_heading or other.tag != "h1"):
                    other.decompose(recursive=False)
            node = node.parent


def _remove_landmarks(body: LexborNode) -> None:
    headings = len(body.css("h1"))
    # Outside an article a header is the site's, unless it holds just the page's one title.
    banners = [
        header
        for header in body.css("header:not(:is(article, main, section) *)")
        if header.css_first("nav, ul") or not 0 < len(header.css("h1")) == headings
    ]
    for node in banners + body.css(_LANDMARKS):
        node.decompose(recursive=False)


def _remove_furniture(body: LexborNode) -> None:
    found = [*body.css("form, [aria-hidden=true]"), *filter(_is_named_furniture, body.css(_NAMED))]
    total = _size(body)
    # A class such as "has-sidebar" is on the content itself, and some sites are all one form.
    for node in [node for node in found if _size(node) <= total / 2 or "comments" in _names(node)]:
        node.decompose(recursive=False)


def _is_named_furniture(node: LexborNode) -> bool:
    names = _names(node)
    # Generators name a section after its heading, which may be "The social season".
    if (first := next(node.iter(), None)) and first.tag in ("h1", "h2", "h3", "h4"):
        return any(map(_FURNITURE.fullmatch, names))
    return any(map(_FURNITURE.search, names))


def _names(node: LexborNode) -> list[str]:
    names = f"{node.attrs.sget('class')} {node.attrs.sget('id')}"
    return _CAMEL_HUMP.sub("-", names).lower().split()


def _remove_lists_of_links(body: LexborNode) -> None:
    def is_list(node: LexborNode) -> bool:
        linked, size = sum(map(_size, node.css("a[href]"))), _size(node)
        is_linked = linked > _MAX_LINKED_SHARE * size and size - linked < _MAX_CAPTION_CHARACTERS
        return is_linked and (linked == size or not node.text(strip=True).endswith("."))

    for node in list(filter(is_list, body.css("ul, ol, dl, p, table, td, div, center, body > a"))):
        if node.css_first("h1") is None:
            node.decompose(recursive=False)
    for link in body.css('a[href^="#"]'):
        if _LINK_MARK.fullmatch(link.text(strip=True)):
            link.decompose(recursive=False)


def _remove_copyright_notices(body: LexborNode) -> None:
    for node in body.css("p, div, td, small, address, center")[-10:]:
        text = node.text().strip()
        is_notice = len(text) < min(_MAX_NOTICE_CHARACTERS, len(body.text()) / 2)
        if is_notice and _COPYRIGHT.search(text):
            node.decompose(recursive=False)


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))
