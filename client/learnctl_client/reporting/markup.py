"""Building a page as a tree, so that no text can become markup."""

import re
from xml.etree.ElementTree import Element

from learnctl_learning.inert import visible

Child = Element | str | None

_CODE = re.compile("(?<!`)`([^`]+)`(?!`)")
_KANA = re.compile("[\u3040-\u30ff]")


def tag(name: str, *children: Child, **attributes: str) -> Element:
    """A name may carry classes, as in `p.note`. In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    element = Element(name, {k.replace("_", "-"): visible(v) for k, v in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + visible(child)
        elif child:
            element.text = (element.text or "") + visible(child)
    return element


def words(name: str, text: str) -> Element:
    """Someone's words, with what is in backticks as code. Japanese is marked, to get its font."""
    parts = _CODE.split(text)
    element = tag(name, *(tag("code", part) if n % 2 else part for n, part in enumerate(parts)))
    if _KANA.search(text):
        element.set("lang", "ja")
    return element


def table(headings: list[str], rows: list[list[str]]) -> Element:
    head = tag("tr", *(tag("th", heading, scope="col") for heading in headings))
    body = (
        tag("tr", tag("th", first, scope="row"), *(tag("td", cell) for cell in rest))
        for first, *rest in rows
    )
    return tag("table", tag("thead", head), tag("tbody", *body))
