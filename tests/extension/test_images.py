import pytest

from tests.support.extension import expect_looks
from tests.support.photos import LOWER, encoded, photo

PAIR = '<img src="{0}/flagged.{1}"><img src="{0}/fine.{1}">'


@pytest.mark.parametrize("kind", ["png", "svg"])
@pytest.mark.parametrize("whose", ["site", "other_site"])
def test_one_picture_is_blurred_and_the_other_clear(show, request, whose, kind):
    page = show(PAIR.format(request.getfixturevalue(whose).url, kind))
    expect_looks(page, "blurred", "clear")


def test_a_strict_content_security_policy_changes_nothing(show, other_site):
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src 'self' {other_site.url}"
    body = f'{PAIR.format("", "png")}<img src="{other_site.url}/fine.svg">'
    expect_looks(show(body, **{"Content-Security-Policy": policy}), "blurred", "clear", "clear")


def test_pictures_added_later_and_scrolled_to(show):
    page = show('<div style="height: 9000px"></div>')
    far = f'<div style="position: absolute; top: 5000px; display: flex">{PAIR.format("", "png")}'
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", far)
    page.evaluate("scrollTo(0, 5000)")
    expect_looks(page, "blurred", "clear")


def test_a_verdict_does_not_outlive_its_picture(show):
    page = show('<img src="fine.png"><picture><img src="fine.png"></picture>')
    expect_looks(page, "clear", "clear")
    # The filters are read in the animation frame that would paint the changes.
    filters = page.evaluate("""() => {
      const [plain, chosen] = document.images;
      const copy = Object.assign(plain.cloneNode(), { src: "flagged.png" });
      document.body.append(copy);
      plain.src = "flagged.png";
      chosen.before(Object.assign(document.createElement("source"), { srcset: "flagged.png" }));
      return new Promise((resolve) => requestAnimationFrame(() =>
        resolve([...document.images].map((image) => getComputedStyle(image).filter))));
    }""")
    assert all("blur" in value for value in filters)
    expect_looks(page, "blurred", "blurred", "blurred")


def test_a_picture_changed_while_off_the_page_is_judged_again(show):
    page = show('<img src="fine.png">')
    expect_looks(page, "clear")
    page.evaluate("() => { window.kept = document.images[0]; kept.remove() }")
    page.evaluate("async () => { kept.src = 'flagged.png'; await kept.decode() }")
    page.evaluate("document.body.append(kept)")
    expect_looks(page, "blurred")


def test_the_pages_styles_and_scripts_do_not_lift_the_cover(show):
    page = show("""<style>#a#a { filter: none !important }</style><img id="a" src="flagged.png">
        <img style="filter: none !important" src="flagged.png"><img src="fine.png">""")
    expect_looks(page, "blurred", "blurred", "clear")
    page.evaluate("document.images[0].dataset.edgeveil = 'passed'")
    page.evaluate("delete document.images[2].dataset.edgeveil")
    expect_looks(page, "blurred", "blurred", "clear")


PAIR_HERE = PAIR.format("", "png").replace("<img", "<img width=300 height=200")
ATTACH = """<div style="display: flex"></div><script>setTimeout(() => {{
  const root = document.querySelector("div").attachShadow({{ mode: "{}" }});
  root.adoptedStyleSheets = [];
  root.innerHTML = '{}';
}}, 300)</script>"""
FRAME = "<iframe width=600 height=200 style='border: 0' {}></iframe>"
INNER = f"<body style=margin:0;display:flex>{PAIR_HERE}"


@pytest.mark.parametrize(
    "body",
    [
        ATTACH.format("open", PAIR_HERE),
        ATTACH.format("closed", PAIR_HERE),
        f"<div style=display:flex><template shadowrootmode=closed>{PAIR_HERE}</template></div>",
        FRAME.format(f"srcdoc='{INNER}'"),
        FRAME.format(f"sandbox srcdoc='{INNER}'"),
        FRAME.format("")
        + f"<script>d = frames[0].document; d.write('{INNER}'); d.close()</script>",
    ],
    ids=["open", "closed", "declared", "srcdoc", "sandboxed", "written"],
)
def test_shadow_roots_and_frames(show, body):
    expect_looks(show(body), "blurred", "clear")


def test_an_animation_is_not_passed_on_its_first_frame(show, other_site):
    page = show(f'<img src="turns.webp"><img src="{other_site.url}/turns.webp">')
    expect_looks(page, "blurred", "blurred")


def test_a_placeholder_does_not_vouch_for_another_sites_picture(show, other_site, pictures):
    placeholder = ({}, encoded(photo(LOWER)))
    other_site.routes["/guarded.png"] = lambda request: (
        pictures["/flagged.png"] if request.headers["Referer"] else placeholder
    )
    page = show(f'<img src="{other_site.url}/guarded.png">')
    page.wait_for_selector("[data-edgeveil=unreadable]")
    expect_looks(page, "covered")


def test_a_second_download_is_not_redirected_into_this_machine(show, site, other_site, pictures):
    elsewhere = ({"Location": f"{site.url}/fine.png?private"}, b"", 302)
    other_site.routes["/bait.png"] = lambda request: (
        pictures["/flagged.png"] if request.headers["Referer"] else elsewhere
    )
    page = show(f'<img src="{other_site.url}/bait.png">')
    page.wait_for_selector("[data-edgeveil=unreadable]")
    assert "/fine.png?private" not in site.requests


@pytest.mark.parametrize("source", ["src=javascript:false", 'srcdoc=""', "src=/never"])
def test_a_frame_written_to_before_it_loads(show, source):
    writing = f"<script>d = frames[0].document; d.write('{INNER}'); d.close()</script>"
    expect_looks(show(FRAME.format(source) + writing), "covered", "clear")


@pytest.mark.parametrize("destination", ["document", "frames[0].document"])
def test_a_root_made_off_the_page(show, destination):
    page = show(FRAME.format("srcdoc='<body style=margin:0>'"))
    mode = "closed" if destination == "document" else "open"
    page.evaluate(f"""() => {{
      const host = Object.assign(document.createElement("div"), {{ style: "display: flex" }});
      host.attachShadow({{ mode: "{mode}" }}).innerHTML = '{PAIR_HERE}';
      {destination}.body.prepend(host);
    }}""")
    expect_looks(page, "blurred", "clear")


@pytest.mark.parametrize(
    "reload",
    [
        "first.src = 'changing.png'",
        "first.remove(); first.src += ''; await first.decode(); body.append(first)",
        "next.src = 'changing.png'; await next.decode(); first.replaceWith(next)",
        "first.src = 'fine.png'; await first.decode(); first.src = 'changing.png'",
    ],
)
def test_an_address_that_gives_a_new_picture_does_not_keep_its_verdict(
    show, site, pictures, reload
):
    uncached = {"Content-Type": "image/png", "Cache-Control": "no-store"}
    site.routes["/changing.png"] = (uncached, pictures["/fine.png"][1])
    page = show('<img src="changing.png">')
    expect_looks(page, "clear")
    site.routes["/changing.png"] = (uncached, pictures["/flagged.png"][1])
    names = "const { body, images: [first] } = document, next = new Image()"
    page.evaluate(f"async () => {{ {names}; {reload} }}")
    expect_looks(page, "blurred")


def test_a_picture_is_never_requested_again_with_cookies(show, site, pictures):
    cookies = []

    def captcha(request):
        cookies.append(request.headers["Cookie"])
        return {"Cache-Control": "no-store"}, pictures["/fine.png"][1]

    site.routes["/captcha"] = captcha
    expect_looks(show('<img src="captcha">', **{"Set-Cookie": "session=1"}), "clear")
    assert cookies.count("session=1") == 1
