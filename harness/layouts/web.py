"""Layouts as HTML and CSS, in Chromium's screenshots. They are for measuring, not for tuning."""

import base64
import io
from collections.abc import Callable
from functools import partial
from random import Random

from PIL import Image
from playwright.sync_api import BrowserContext

from harness.encoding import encoded
from harness.layouts.drawn import Layout, Maker, Photos

_WORDS = "the a we saw took this on our way to lake market after lunch look at it is so good again"
_STYLE = """
* { box-sizing: border-box; margin: 0 } html { overflow: hidden }
body { background: var(--page); color: var(--ink); font: 14px/1.45 serif; height: 100vh }
img { display: block; object-fit: cover; min-width: 0; min-height: 0 } #subject { object-fit: fill }
header, footer { background: var(--card); padding: 12px; border-block: 1px solid #8884 }
footer { position: fixed; inset: auto 0 0 } p { padding: 6px 10px }
.card { background: var(--card); border-radius: 12px; overflow: hidden;
    box-shadow: 0 1px 4px #0005 }
i { display: inline-grid; place-items: center; width: 32px; height: 32px; margin-right: 8px;
    border-radius: 50%; color: #fff; background: linear-gradient(40deg, #28d, #f6a) }
"""
_THEMES = [
    "--page: #fff; --card: #f1f3f4; --ink: #111",
    "--page: #efeae2; --card: #fff; --ink: #222",
    "--page: #0f1419; --card: #202c33; --ink: #e7e9ea",
    "--page: #000; --card: #161616; --ink: #fafafa",
]
# Width, height and device pixel ratio.
_Screen = tuple[int, int, float]
_PHONES: list[_Screen] = [(390, 844, 3), (412, 915, 2.625), (375, 667, 2)]
_MONITORS: list[_Screen] = [(1366, 768, 1), (1536, 864, 1.25), (1280, 800, 2)]
_CANVASES: list[_Screen] = [(1080, 1080, 1), (960, 720, 1), (540, 675, 1.5)]


class _Parts:
    def __init__(self, photos: Photos, chance: Random) -> None:
        self.photos, self.chance = photos, chance

    def address(self, index: int) -> str:
        file = encoded(self.photos[index], "JPEG", quality=85 if index else 98, subsampling=0)
        return f"data:image/jpeg;base64,{base64.b64encode(file).decode()}"

    def photo(self, index: int, style: str) -> str:
        return f'<img {"" if index else "id=subject"} style="{style}" src="{self.address(index)}">'

    def order(self, count: int, among: int | None = None) -> list[int]:
        """Indices of photos, with the subject's among the first few."""
        others = list(range(1, count))
        others.insert(self.chance.randrange(among or count), 0)
        return others

    def text(self, words: int) -> str:
        return f"<p>{' '.join(self.chance.choices(_WORDS.split(), k=words))}</p>"

    def colour(self) -> str:
        return self.chance.choice(["#000", "#fff", f"#{self.chance.getrandbits(24):06x}"])

    def bars(self, body: str) -> str:
        return f"<header><i>★</i><b>Holiday</b></header>{body}<footer>⌂ ☰ ♡ ✉ ☺</footer>"


def _player(parts: _Parts) -> str:
    fill = parts.chance.choice([parts.colour(), f"url({parts.address(0)}) center/cover"])
    photo = parts.photos[0]
    size = f"width: min(100vw, {100 * photo.width / photo.height}vh); position: relative"
    return f"""<div style="position: fixed; inset: -90px; background: {fill}; filter: blur(28px)">
        </div><div style="display: grid; place-items: center; height: 100vh">
        {parts.photo(0, size)}</div>"""


def _print(parts: _Parts) -> str:
    ground = f"linear-gradient(160deg, {parts.colour()}, {parts.colour()})"
    return f"""<div style="display: grid; place-items: center; height: 100vh; background: {ground}">
        <div style="background: #fdfdf8; color: #333; padding: 3vmin; box-shadow: 0 6px 20px #0008">
        {parts.photo(0, "width: 76vw; height: 66vh")}<h2>{parts.text(4)}</h2></div></div>"""


def _poster(parts: _Parts) -> str:
    frame = "width: 80vw; height: 64vh; margin: auto; outline: 2px solid #ccc; outline-offset: 5px"
    return f"""<div style="background: {parts.colour()}; height: 100vh; padding-top: 7vh">
        {parts.photo(0, frame)}
        <h1 style="text-align: center; color: #c84">{parts.text(7)}</h1></div>"""


def _chat(parts: _Parts) -> str:
    rim, body = parts.chance.choice([0, 3]), ""
    for index in parts.order(3, among=2):
        side = f"margin: 6px 10px; margin-{parts.chance.choice(['left', 'right'])}: auto"
        photo = parts.photo(index, "width: 100%; max-height: 27vh; border-radius: 9px")
        body += f"""<div class=card style="{side}; width: 70%">{parts.text(4)}</div>
            <div class=card style="{side}; width: 62%; padding: {rim}px; position: relative">{photo}
            <small style="position: absolute; right: 9px; bottom: 5px; color: #fff">9:41 ✓
            </small></div>"""
    dots = "radial-gradient(#8883 2px, transparent 3px) 0 0/22px 22px"
    return parts.bars(
        f'<div style="background: {parts.chance.choice([dots, "none"])}">{body}</div>'
    )


def _feed(parts: _Parts) -> str:
    card = parts.chance.choice(['class=card style="margin: 10px"', ""])
    posts = (
        f"<div {card}><p><i>♣</i>walker</p>{parts.photo(index, 'width: 100%; max-height: 50vh')}"
        f"<p>♡ ✎ ➤</p>{parts.text(14)}</div>"
        for index in range(3)
    )
    return parts.bars("".join(posts))


def _gallery(parts: _Parts) -> str:
    cards = (
        f'<div style="break-inside: avoid">'
        f"{parts.photo(index, 'width: 100%; max-height: 33vh; border-radius: 14px')}"
        f"{parts.text(3)}</div>"
        for index in (1, 0, *range(2, 12))
    )
    return parts.bars(f'<div style="columns: 5; padding: 14px">{"".join(cards)}</div>')


def _article(parts: _Parts) -> str:
    aside = (
        parts.photo(index, "width: 100%; height: 110px") + parts.text(7) for index in (1, 2, 3)
    )
    photo = parts.photo(0, "float: left; width: 48%; max-height: 60vh; margin: 6px 14px")
    return parts.bars(f"""<div style="display: grid; grid-template-columns: 4fr 1fr; gap: 30px;
        padding: 10px 8vw"><div><h1>{parts.text(6)}</h1>{photo}{parts.text(420)}</div>
        <div>{"".join(aside)}</div></div>""")


def _desktop(parts: _Parts) -> str:
    def window(body: str, left: int, top: int, width: int) -> str:
        return f"""<div class=card style="position: absolute; left: {left}vw; top: {top}vh;
            width: {width}vw; box-shadow: 0 10px 30px #0009"><header>● ● ●</header>{body}</div>"""

    ground = parts.chance.choice(
        [f"url({parts.address(1)}) center/cover", "conic-gradient(#248, #a5c, #248)"]
    )
    viewer = parts.photo(0, "width: 100%; max-height: 60vh")
    return f"""<div style="height: 100vh; background: {ground}">{"<p><i>♫</i></p>" * 6}
        {window(parts.text(260), 12, 6, 48)}
        {window(viewer, parts.chance.randint(25, 58), parts.chance.randint(8, 20), 36)}
        </div><footer>{"<i>✦</i>" * 9}</footer>"""


def _collage(parts: _Parts, areas: str, gutters: bool) -> str:
    """`areas` has a letter for each cell of the grid, and a word for each row."""
    gap, names = parts.chance.choice([3, 6, 12]) * gutters, sorted(set(areas) - {" "})
    rows = " ".join(f"'{' '.join(row)}' minmax(0, 1fr)" for row in areas.split())
    columns = " ".join(f"{parts.chance.uniform(1, 1.4)}fr" for _ in areas.split()[0])
    corners = f"border-radius: {parts.chance.choice([0, gap])}px"
    cells = (
        parts.photo(index, f"grid-area: {name}; width: 100%; height: 100%; {corners}")
        for index, name in zip(parts.order(len(names)), names, strict=True)
    )
    return f"""<div style="display: grid; grid-template: {rows} / {columns}; height: 100vh;
        gap: {gap}px; padding: {gap}px; background: {parts.colour()}">{"".join(cells)}</div>"""


def web_layouts(browser: BrowserContext) -> dict[str, dict[str, Maker]]:
    """Each layout gives only its subject's box. It needs twelve photos."""
    page = browser.new_page()
    session = browser.new_cdp_session(page)

    def shot(
        body: Callable[[_Parts], str], screens: list[_Screen], photos: Photos, chance: Random
    ) -> Layout:
        width, height, ratio = chance.choice(screens)
        look = f"{chance.choice(_THEMES)}; font-family: {chance.choice(['sans-serif', 'serif'])}"
        page.set_viewport_size({"width": width, "height": height})
        head = f'<!doctype html><style>{_STYLE}</style><body style="{look}">'
        page.set_content(head + body(_Parts(photos, chance)))
        found = page.evaluate("subject.getBoundingClientRect().toJSON()")
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": ratio}
        data = session.send("Page.captureScreenshot", {"clip": clip, "optimizeForSpeed": True})[
            "data"
        ]
        image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
        left, top, right, bottom = (
            ratio * found[side] for side in ("left", "top", "right", "bottom")
        )
        return Layout(
            image, [(max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height))]
        )

    def collages(gutters: bool) -> dict[str, Maker]:
        grids = ["ab", "ab cd", "aab aac def", "aab dcb dee", "abc def", "ab ac"]
        return {
            one: partial(shot, partial(_collage, areas=one, gutters=gutters), _CANVASES)
            for one in grids
        }

    return {
        "bars": {
            "player": partial(shot, _player, [(1280, 560, 1), (360, 640, 2)]),
            "print": partial(shot, _print, _CANVASES),
            "poster": partial(shot, _poster, _CANVASES),
        },
        "screenshots": {
            "chat": partial(shot, _chat, _PHONES),
            "feed": partial(shot, _feed, _PHONES),
            "gallery": partial(shot, _gallery, _MONITORS),
            "article": partial(shot, _article, _MONITORS),
            "desktop": partial(shot, _desktop, _MONITORS),
        },
        "gutters": collages(True),
        "no gutters": collages(False),
    }
