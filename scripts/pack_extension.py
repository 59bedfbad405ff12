"""Writes the extension's zip for Chrome's store, which Edge's takes too, and for Mozilla's.

python3 scripts/pack_extension.py [FOLDER]
"""

import argparse
import json
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "extension"
SHIPPED = {".css", ".html", ".js", ".json", ".png"}


def manifest_for(browser: str) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((SOURCE / "manifest.json").read_bytes())
    if browser == "chromium":
        del manifest["browser_specific_settings"], manifest["background"]["scripts"]
        del manifest["content_scripts"][0]["css_origin"]
        for permission in ("dns", "webRequestBlocking"):
            manifest["permissions"].remove(permission)
    else:
        del manifest["minimum_chrome_version"], manifest["background"]["service_worker"]
        del manifest["message_serialization"], manifest["storage"]
        for permission in ("declarativeNetRequestWithHostAccess", "offscreen", "scripting"):
            manifest["permissions"].remove(permission)
    return manifest


def pack(browser: str, folder: Path) -> Path:
    """One manifest serves both browsers from the folder, but each warns of the other's entries."""
    manifest = manifest_for(browser)
    shipped = (file for file in sorted(SOURCE.rglob("*")) if file.suffix in SHIPPED)
    files = {file.relative_to(SOURCE).as_posix(): file.read_bytes() for file in shipped}
    files["manifest.json"] = json.dumps(manifest, indent=2).encode()
    files["LICENSE"] = (ROOT / "LICENSE").read_bytes()
    path = folder / f"edgeveil-{manifest['version']}-{browser}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the extension's zip for each store.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for browser in ("chromium", "firefox"):
        print(pack(browser, folder))


if __name__ == "__main__":
    main()
