"""Chromium's own context menu, which only a window on a display has."""

import os
import shutil
import subprocess

import pytest

from harness.chromium import chromium, executable, extension_page
from server.extension_folder import EXTENSION_FOLDER
from tests.support.extension import Extension
from tests.support.looks import expect_looks

CANVAS = """<canvas width=192 height=128></canvas><script>
  const image = Object.assign(new Image(), { src: "flagged.png" });
  image.onload = () => document.querySelector("canvas").getContext("2d").drawImage(image, 0, 0);
</script>"""


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as xvfb:
        yield f":{xvfb.stdout.readline().strip()}"
        xvfb.terminate()


@pytest.mark.thorough
def test_a_canvas_has_the_entry(display, tmp_path, server, publish):
    launcher = tmp_path / "chromium"
    launcher.write_text(f"""#!/bin/sh
        for flag; do shift; case $flag in --headless*) ;; *) set -- "$@" "$flag" ;; esac; done
        DISPLAY={display} exec "{executable()}" --ozone-platform=x11 "$@"
    """)
    launcher.chmod(0o700)
    with chromium(tmp_path / "profile", EXTENSION_FOLDER, program=launcher) as browser:
        extension = Extension(extension_page(browser))
        extension.change(address=server.url)
        tab = extension.visit(publish(CANVAS))
        expect_looks(tab, "blurred")
        with browser.expect_page() as opened:
            # The point is in the canvas, below the toolbar. A menu takes an entry's first letter.
            keys = "xdotool mousemove 100 160 click 3 sleep 2 key r"
            subprocess.run(keys.split(), env=os.environ | {"DISPLAY": display}, check=True)
        opened.value.click("text=Reveal it once")
        expect_looks(tab, "flagged")
