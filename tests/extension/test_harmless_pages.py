"""A page works and looks as it would without the extension, but for what is covered."""

import io
import time

import numpy as np
import pytest
from PIL import Image

from harness.chromium import CHANGE_SETTINGS
from harness.site import page
from tests.support.looks import eventually, expect_covers, expect_looks, looks, recording
from tests.support.surfaces import CANVAS, HELPERS, STYLE, script

WORKING_PAGE = """<a href=#went><img src=flagged.png></a> text <input type=image src=flagged.png>
<p style="background: url(flagged.png)">More text</p><svg><image href=flagged.png /></svg>
<video src=flagged.webm autoplay muted loop></video><canvas></canvas><div id=host></div>
<script>
  host.attachShadow({ mode: "open" }).innerHTML = "<img src=flagged.png width=90 height=60>";
  const boxes = () => JSON.stringify([...document.querySelectorAll("*")].map((one) =>
    one.getBoundingClientRect()));
  const atFirst = host.offsetWidth;
  const copied = () => {
    const context = document.querySelector("canvas").getContext("2d");
    context.drawImage(document.images[0], 0, 0);
    return context.canvas.toDataURL();
  };
</script>"""


def test_the_pages_layout_scripts_clicks_and_video_are_as_without_it(extension, site):
    site.routes["/"] = page(WORKING_PAGE)

    def behaviour(ready):
        tab = extension.visit(site.url)
        expect_covers(tab, "video", ready)
        tab.wait_for_function("document.querySelector('video').currentTime > 0.3")
        facts = tab.evaluate("[boxes(), atFirst, copied()]")
        tab.mouse.click(50, 50)
        tab.wait_for_url("**/#went")
        return facts

    filtered = behaviour("grey")
    extension.change(enabled=False)
    assert filtered == behaviour("shown")


CONTROLS = """<style>
  [type=range]::-webkit-slider-runnable-track { background: linear-gradient(red, blue) }
  progress::-webkit-progress-value { background: linear-gradient(red, blue) }
</style><video src=fine.webm poster=fine.png preload=none controls width=400 height=220></video>
<audio src=silence.wav preload=none controls></audio><input type=date><input type=time>
<input type=range style="appearance: none"><progress value=.5></progress>
<img src=missing.png alt=Broken width=100 height=60>"""


def expect_controls_as_without_it(tab, site, switch):
    def seen():
        return np.asarray(Image.open(io.BytesIO(tab.screenshot())), dtype=int)

    site.routes["/"] = page(CONTROLS)
    switch(enabled=False)
    tab.goto(site.url)
    time.sleep(2)  # Until the players have drawn themselves.
    plain = seen()
    switch(enabled=True)
    tab.goto(site.url)
    expect_covers(tab, "img, video", "shown", "shown")
    eventually(lambda: np.count_nonzero(abs(seen() - plain) > 32), 0)


def test_the_browsers_own_controls_keep_their_buttons(extension, site):
    expect_controls_as_without_it(extension.browser.new_page(), site, extension.change)


def test_and_so_do_firefoxs(firefox, firefox_tab, site):
    expect_controls_as_without_it(
        firefox_tab, site, lambda **changes: firefox.evaluate(CHANGE_SETTINGS, changes)
    )


BACKED = "<p style='background: url(fine.png)'></p>"
ENDING_FINE = {
    "a fade that a script waits for": """<img style='opacity: 0; transition: opacity .3s'
        onload='style.opacity = 1' ontransitionend='nextSibling.remove()'><p
        style='margin-top: -128px; position: relative; background: grey'></p>"""
    + script("setTimeout(() => it.src = 'fine.png', 300)"),
    "a slow transition of everything": "<img src=fine.png style='transition: all 60s'>",
    "a layer that is missing": "<p style='background: url(missing.png), url(fine.png)'></p>",
    "moved up": f"<p style='height: 3000px'></p>{BACKED}"
    + script("setTimeout(() => it.remove(), 2500)"),
    "sliding in": BACKED
    + script("it.animate({ translate: ['5000px', 0] }, { duration: 2500, easing: 'step-end' })"),
    "a canvas in two layers": CANVAS
    + script("""const context = it.getContext('2d');
        for (const [src, ...size] of [['fine.png'], ['first.png', 9, 9]]) {
          const image = await load(src);
          (function loop() { context.drawImage(image, 0, 0, ...size);
              requestAnimationFrame(loop) })()
        }"""),
}


@pytest.mark.parametrize("case", ENDING_FINE)
def test_a_fine_picture_is_shown_in_the_end(show, case):
    expect_looks(show(f"{STYLE}{HELPERS}<div>{ENDING_FINE[case]}</div>"), "fine")


def test_switching_off_does_not_wait_for_the_pages_transitions(extension, show):
    tab = show("<img src=flagged.png style='transition: all 600s'>")
    expect_looks(tab, "blurred")
    extension.change(enabled=False)
    expect_looks(tab, "flagged")


def test_a_run_of_photos_on_a_canvas_does_not_flicker(show):
    play = """const photos = await Promise.all([1, 2, 3, 4].map((n) => load(`fine.png?${n}`)));
        let next = 0;
        setInterval(() => it.getContext('2d').drawImage(photos[next++ % 4], 0, 0), 33)"""
    tab = show(f"{HELPERS}<div>{CANVAS}{script(play)}</div>")
    expect_looks(tab, "fine")
    with recording(tab) as frames:
        tab.wait_for_timeout(700)
    assert {looks(frame, 1)[0] for frame in frames} == {"fine"}


@pytest.mark.parametrize("wipe", ["it.width += 0", "it.getContext('2d').clearRect(0, 0, 999, 999)"])
def test_a_wiped_canvas_is_uncovered(show, wipe):
    tab = show(f"{HELPERS}<div>{CANVAS}{script('draw(it, `flagged.png`)')}</div>")
    expect_looks(tab, "blurred")
    tab.locator("canvas").evaluate(f"(it) => {{ {wipe} }}")
    expect_looks(tab, "empty")


def test_a_printout_has_the_gradients_far_down_the_page(show):
    tab = show("<p style='margin-top: 4000px; background: linear-gradient(red, blue)'>")
    assert b"/Shading" in tab.pdf(print_background=True)


def test_a_canvas_far_down_the_page_is_ready_for_a_printout(show):
    drawn = (f"<div>{CANVAS}{script(f'draw(it, `{x}.png`)')}</div>" for x in ("fine", "flagged"))
    tab = show(f"{HELPERS}<div style='position: absolute; top: 4000px'>{''.join(drawn)}</div>")
    expect_covers(tab, "canvas", "shown", "blurred")


def test_a_dialogs_backdrop_keeps_its_gradient(either_tab, publish):
    style = "<style>::backdrop { background: linear-gradient(red, red) }</style>"
    either_tab.goto(publish(style + "<dialog id=it></dialog><script>it.showModal()</script>"))
    corner = Image.open(io.BytesIO(either_tab.screenshot())).convert("RGB").getpixel((9, 9))
    assert corner == (255, 0, 0)


def test_a_gradient_over_a_picture_that_does_not_load_stays(either_tab, publish, other_site):
    layers = f"linear-gradient(red, red), url({other_site.url}/missing.png)"
    either_tab.goto(publish(f"<div style='background: {layers}'></div><img src=fine.png>"))
    expect_covers(either_tab, "img", "shown")
    corner = Image.open(io.BytesIO(either_tab.screenshot())).convert("RGB").getpixel((9, 9))
    assert corner == (255, 0, 0)


def test_a_page_that_tracks_microtasks_sees_none_of_ours(show):
    track = """<script>var tracked = 0; const queue = queueMicrotask;
      queueMicrotask = (task) => { tracked++; queue(task) }</script>"""
    work = """draw(it, 'fine.png'); document.styleSheets[0].insertRule('b {}');
      document.createElement('p').attachShadow({ mode: 'open' })"""
    tab = show(f"{track}{HELPERS}<div>{CANVAS}{script(work)}</div>")
    expect_looks(tab, "fine")
    assert tab.evaluate("tracked") == 0


def test_a_page_that_resizes_a_picture_in_an_observer_gets_no_error(either_tab, publish):
    either_tab.goto(
        publish("""<img id=it src=fine.png><div><p id=deep style='width: 9px'></p></div><script>
          var errors = []; onerror = (message) => errors.push(message);
          new ResizeObserver(() => it.style.width = `${deep.offsetWidth}px`).observe(deep)
        </script>""")
    )
    either_tab.evaluate("() => { document.getElementById('deep').style.width = '192px' }")
    expect_looks(either_tab, "fine")
    assert either_tab.evaluate("() => errors") == []


def test_the_page_sees_no_mutation_and_no_animation(either_tab, site):
    watch = """<script>var seen = [];
      addEventListener("DOMContentLoaded", () => new MutationObserver((some) => seen.push(...some))
        .observe(document, { subtree: true, childList: true, attributes: true }))</script>"""
    site.routes["/"] = page(watch + WORKING_PAGE)
    either_tab.goto(site.url)
    expect_covers(either_tab, "img, video", "blurred", "grey")
    assert either_tab.evaluate("() => [seen.length, document.getAnimations().length]") == [0, 0]
