"""A page for each surface. Every case fills two cells: a flagged photo's and a fine one's.

In a case, $x is the photo's name, $data its data: URL, and $other another site. A case may have a
second part: a script that runs once the page has settled, on a cell that shows the photo "first".
"""

from string import Template

from harness.site import page
from tests.support.looks import GRID, HEIGHT, WIDTH
from tests.support.media import data_url

STYLE = f"""<style>
  div > *, p::before, p::after {{
    display: block; width: {WIDTH}px; height: {HEIGHT}px; margin: 0; padding: 0; border: 0 }}
  div > :is(style, script, link) {{ display: none }}
  .smooth {{ transition: all 1s }}
</style>"""
HELPERS = """<script>
  const load = (src) => new Promise((resolve) =>
    Object.assign(new Image(), { src, onload: (event) => resolve(event.target) }));
  const blobOf = async (url) => URL.createObjectURL(await (await fetch(url)).blob());
  const draw = async (canvas, src) => {
    const image = await load(src);
    canvas.getContext("2d").drawImage(image, 0, 0);
  };
  const drawWithGl = async (canvas, src) => {
    const image = await load(src), gl = canvas.getContext("webgl2", { antialias: false });
    const { TEXTURE_2D, RGBA, READ_FRAMEBUFFER } = gl, texture = gl.createTexture();
    gl.bindTexture(TEXTURE_2D, texture);
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
    gl.texImage2D(TEXTURE_2D, 0, RGBA, RGBA, gl.UNSIGNED_BYTE, image);
    gl.bindFramebuffer(READ_FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0);
    const box = [0, 0, canvas.width, canvas.height];
    gl.blitFramebuffer(...box, ...box, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  };
  const write = ({ contentDocument: inside }, text) => { inside.write(text); inside.close() };
  var changes = [];
</script>"""


def script(code):
    """In it, `cell` is the case's cell and `it` the first thing in that."""
    return f"""<script>(async (cell, it = cell.firstElementChild) => {{ {code} }})(
        document.currentScript.parentElement)</script>"""


def attach(mode, inside):
    return f"it.attachShadow({{ mode: '{mode}' }}).innerHTML = `{inside}`"


IMG = "<img src=$x.png>"
FIRST = "<img src=first.png>"
BODY = f"<body style=margin:0>{IMG}"
CANVAS = f"<canvas width={WIDTH} height={HEIGHT}></canvas>"
BACKED = "<p style='background: url(first.png)'></p>"
BOX = f"display: block; margin: 0; width: {WIDTH}px; height: {HEIGHT}px"
INLINE = "<p style='$box; background: url($x.png)'></p>"
RULE = "<style>#$id > p { background: url(first.png) } $rule</style><p></p>"
# It keeps its context: once Firefox has collected that, after 5 s, screenshots show no drawing.
WORKER = """onmessage = ({ data: [canvas, bitmap] }) =>
    setTimeout(() => (self.kept = canvas.getContext("2d")).drawImage(bitmap, 0, 0), 300)"""

PAGES = {
    "img": {
        "plain": IMG,
        "srcset": "<img src=first.png srcset='$x.png 192w' sizes=192px>",
        "picture": f"<picture><source srcset=$x.png>{FIRST}</picture>",
        "lazy": "<img loading=lazy src=$x.png?lazy>",
        "arriving slowly": "<img src=slow/$x.png>",
        "large": "<img src=large/$x.jpg>",
        "kept in the cache": "<img src=kept/$x.png>",
        "data": "<img src=$data>",
        "blob": "<img>" + script("it.src = await blobOf('$x.png')"),
        "svg": "<img src=$x.svg>",
        "inline !important": """<img src=$x.png style='filter: none !important;
            object-position: 0 0 !important; opacity: 1 !important'>""",
        "layered !important": """<style>@layer page { #$id#$id img { filter: none !important;
            object-position: 0 0 !important } }</style><img class=smooth src=$x.png>""",
    },
    "img that changes": {
        "new src": ("<img class=smooth src=first.png>", "it.src = '$x.png'"),
        "new src in a frame callback": (FIRST, "requestAnimationFrame(() => it.src = '$x.png')"),
        "new source": (
            f"<picture>{FIRST}</picture>",
            "it.insertAdjacentHTML('afterbegin', '<source srcset=$x.png>')",
        ),
        "copied": (
            FIRST,
            "it.replaceWith(Object.assign(it.cloneNode(), { src: '$x.png' }))",
        ),
        "changed off the page": (
            FIRST,
            "it.remove(); it.src = '$x.png'; await it.decode(); cell.prepend(it)",
        ),
        "its animations cancelled": (
            FIRST,
            "it.src = '$x.png'; setInterval(() => it.getAnimations().forEach((a) => a.cancel()))",
        ),
        "an icon that is scaled up": (
            "<img src=small/$x.png style='position: absolute; width: 24px; height: 16px'>" + FIRST,
            "it.style.cssText += 'transform-origin: 0 0; scale: 8'; it.nextSibling.remove()",
        ),
        "an icon that grows": (
            f"<img src=$x.png style='position: absolute; width: 12px; height: 8px'>{FIRST}",
            "it.style.width = it.style.height = ''; it.nextSibling.remove()",
        ),
    },
    "other sites": {
        "plain": "<img src=$other/$x.png>",
        "large": "<img src=$other/large/$x.jpg>",
        "svg": "<img src=$other/$x.svg>",
        "not stored": "<img src=$other/unstored/$x.png>",
        "cookie": "<img src=$other/cookie/$x.png>",
        "own cookie": "<img src=cookie/$x.png>",
        "referer": "<img src=$other/referer/$x.png>",
        "no referer": "<img src=$other/no-referer/$x.png referrerpolicy=no-referrer>",
        "redirected": "<img src=$other/moved/$x.png>",
        "background": "<p style='background: url($other/cookie/$x.png)'></p>",
        "in a sandbox": """<iframe sandbox
            srcdoc='<body style=margin:0><img src=$other/$x.png>'></iframe>""",
    },
    "animations": {
        "gif": "<img src=$x.gif>",
        "apng": "<img src=$x.apng>",
        "webp": "<img src=$x.webp>",
        "another site's": "<img src=$other/$x.webp>",
        "background": "<p style='background: url($x.webp)'></p>",
        "revoked blob": "<img onload=URL.revokeObjectURL(src)>"
        + script("it.src = await blobOf('$x.webp')"),
    },
    "css": {
        "inline": "<p style='background: url($x.png)'></p>",
        "!important": "<p style='background: url($x.png) 0 0 / cover !important'></p>",
        "data": "<p style='background: url($data)'></p>",
        "linked sheet": """<link rel=stylesheet href=$other/$x.css>
            <u class=$x><p style='$box'></p></u>""",
        "before": "<style>#$id p::before { content: ''; background: url($x.png) }</style><p></p>",
        "after": "<style>#$id p::after { content: ''; background: url($x.png) }</style><p></p>",
        "image-set": "<p style='background: image-set(url($x.png) 1x)'></p>",
        "shaded": "<p style='background: linear-gradient(#0000, #0001), url($x.png)'></p>",
        "border": "<p style='border-image: url($x.png) 0 fill'></p>",
        "content": "<p style='content: url($x.png)'></p>",
        "pseudo content": "<style>#$id p::before { content: url($x.png) }</style><p></p>",
        "new style": (
            BACKED.replace("<p", "<p class=smooth"),
            "requestAnimationFrame(() => it.style.backgroundImage = 'url($x.png)')",
        ),
        "new class above": (
            RULE.replace("$rule", "#$id.on > p { background: url($x.png) }"),
            "cell.className = 'on'",
        ),
        "new rule": (
            RULE.replace("$rule", ""),
            "it.sheet.insertRule('#$id > p { background: url($x.png) }', 1)",
        ),
        "new sheet": (
            RULE.replace("$rule", ""),
            """cell.insertAdjacentHTML('beforeend',
                '<style>#$id > p { background: url($x.png) }</style>')""",
        ),
        "a gradient becomes a picture": (
            f"<p style='background: linear-gradient(#0000, #0000)'>{FIRST}</p>",
            "it.replaceChildren(); it.style.background = 'url($x.png)'",
        ),
        "zooming in from nothing": (
            f"<p style='position: absolute; scale: 0; background: url($x.png)'></p>{FIRST}",
            "it.nextSibling.remove(); it.animate({ scale: 1 }, { duration: 99, fill: 'both' })",
        ),
        "keyframes": (
            RULE.replace("$rule", "@keyframes $id { to { background-image: url($x.png) } }"),
            "cell.querySelector('p').style.animation = '$id .3s steps(1) forwards'",
        ),
    },
    "style sheets": {
        "a variable": RULE.replace("url(first.png)", "var(--$id)").replace(
            "$rule", "#$id { --$id: url($x.png) }"
        ),
        "an inline variable": """<style>#$id p { background: var(--$id) }</style>
            <p style='--$id: url($x.png)'></p>""",
        "a variable used inline": """<style>#$id { --$id: url($x.png) }</style>
            <p style='background: var(--$id)'></p>""",
        "a shorthand in part": """<style>#$id p { background: var(--none, red) url($x.png);
            background-size: cover }</style><p></p>""",
        "nested": "<style>@media all { #$id { & > p { background: url($x.png) } } }</style><p></p>",
        "scoped": "<style>@scope (#$id) { :scope > p { background: url($x.png) } }</style><p></p>",
        "imported": """<style>@import '$other/$x.css?import';</style>
            <u class=$x><p style='$box'></p></u>""",
        "inherited": """<style>#$id u { background: url($x.png) -999px 0 no-repeat }
            #$id p { background-image: inherit }</style><u><p style='$box'></p></u>""",
        "overriding a flagged one": """<style>#$id p { background: url(flagged.png) }
            #$id#$id p { background: url($x.png) }</style><p></p>""",
        "an important size": """<style>#$id p { background-size: cover !important }</style>
            <p style='background-image: url($x.png)'></p>""",
        "an attribute": "<table cellspacing=0 background=$x.png></table>",
        "a cell of a sprite sheet": "<p style='background: url(sprites/$x.png) -384px -256px'></p>",
        "another cell": (
            "<p style='background: url($other/sprites/$x.png) 0 0'></p>",
            "it.style.backgroundPosition = '-384px -256px'",
        ),
        "an edited rule": (
            RULE.replace("$rule", ""),
            "it.sheet.cssRules[0].style.backgroundImage = 'url($x.png)'",
        ),
        "adopted": (
            BACKED,
            """const sheet = new CSSStyleSheet();
            sheet.replaceSync('#$id p { background: url($x.png) !important }');
            document.adoptedStyleSheets.push(sheet)""",
        ),
        "animated by a script": (
            BACKED,
            "it.animate({ backgroundImage: 'url($x.png)' }, { duration: 1, fill: 'both' })",
        ),
        "an image's own animations": """<style>@keyframes $id { from, to {
            object-position: 50% 51%; filter: brightness(1.01) } }</style>
            <img src=$x.png style='animation: $id 1s infinite'>""",
    },
    "rarities": {
        "a drawing without a size": "<img src=unsized/$x style='object-position: top'>",
        "a drawing named as a photo": "<img src=unsized/$x.png>",
        "an object's fallback": f"<object>{IMG}</object>",
        "a transition of everything": "<img class=smooth src=$x.png>",
        "a closed menu": (
            "<style>#$id p { background: url($x.png?menu) }</style>"
            f"<u hidden style='display: none'><p style='$box'></p></u>{FIRST}",
            "const menu = it.nextSibling; menu.nextSibling.remove(); menu.style.display = 'block'",
        ),
        "a transition of its size": (
            "<p class=smooth style='background-size: 100% 100%'>" + FIRST + "</p>",
            """it.replaceChildren(); cell.insertAdjacentHTML('beforeend',
                '<style>#$id p { background-image: url($x.png) }</style>')""",
        ),
        "first letter": """<style>#$id p::first-letter { float: left; font-size: 0;
            padding: 64px 96px; background: url($x.png?letter) }</style><p>A</p>""",
        "a part of a control": """<style>#$id input::file-selector-button { $box; border: 0;
            color: #0000; background: url($x.png?button) }</style><input type=file>""",
        "details": """<style>#$id ::details-content { $box; background: url($x.png?details) }
            </style><details open><summary hidden style='display: none'></summary></details>""",
        "before an element without a box": """<style>#$id p::before { content: '';
            background: url($x.png?contents) }</style><p style='display: contents'></p>""",
    },
    "late styles": {
        "held back by a lazy loader": (
            "<style>#$id .lazy > p { background: url(first.png) !important }</style>"
            f"<u class=lazy>{INLINE}</u>",
            "it.nextSibling.className = ''",
        ),
        "in a root that is off the page": (
            FIRST,
            f"it = document.createElement('p'); {attach('open', INLINE)};"
            "await new Promise((go) => setTimeout(go, 99)); cell.prepend(it)",
        ),
        "the document's sheets shared with a root": (
            f"<style>.$id {{ background: url($x.png) }}</style><p>{FIRST}</p>",
            "it = it.nextSibling;"
            + attach("open", "$${cell.firstChild.outerHTML}<p class=$id style='$box'></p>")
            + "; it.shadowRoot.adoptedStyleSheets = [...document.adoptedStyleSheets]",
        ),
        "a new rule in a frame that was written again": (
            "<iframe src=first.html></iframe>",
            """write(it, '<style></style><body style=margin:0><p style="$box"></p>');
            await new Promise((go) => setTimeout(go, 300));
            it.contentDocument.styleSheets[0].insertRule('p { background: url($x.png) }')""",
        ),
        "given a slot": (
            f"<span><template shadowrootmode=open>{FIRST}</template>{INLINE}</span>",
            "it.shadowRoot.innerHTML = '<slot></slot>'",
        ),
    },
    "elements": {
        "svg image": "<svg><image href=$x.png /></svg>",
        "xlink": "<svg><image xlink:href=$other/$x.png /></svg>",
        "pattern": f"""<svg><pattern id=p$id width=1 height=1><image href=$x.png /></pattern>
            <rect width={WIDTH} height={HEIGHT} fill=url(#p$id) /></svg>""",
        "use": "<svg><defs><image id=i$id href=$x.png /></defs><use href=#i$id /></svg>",
        "object": "<object data=$x.png></object>",
        "object of svg": "<object data=$x.svg></object>",
        "object of html": "<object data=$x.html></object>",
        "embed": "<embed src=$other/$x.png>",
        "embed of svg": "<embed src=$x.svg>",
        "input": "<input type=image src=$x.png>",
        "a control's background": "<input style='background: url($x.png)'>",
        "before a control": """<style>#$id input::before { content: ''; $box;
            background: url($x.png) }</style><input type=checkbox style='appearance: none'>""",
        "svg image in small units": "<svg viewBox='0 0 3 2'><image href=$x.png width=3 height=2>"
        "</image></svg>",
        "pattern in small units": f"""<svg><pattern id=p$id width=1 height=1
            patternContentUnits=objectBoundingBox><image href=$x.png width=1 height=1
            preserveAspectRatio=none /></pattern>
            <rect width={WIDTH} height={HEIGHT} fill=url(#p$id) /></svg>""",
        "new href": (
            "<svg><image href=first.png /></svg>",
            "it.firstChild.setAttribute('href', '$x.png')",
        ),
        "new data": ("<object data=first.png></object>", "it.data = '$x.png'"),
        "new input src": ("<input type=image src=first.png>", "it.src = 'slow/$x.png'"),
    },
    "shadow roots": {
        "open": "<p></p>" + script(attach("open", IMG)),
        "closed": "<p></p>" + script(attach("closed", IMG)),
        "declared": f"<p><template shadowrootmode=closed>{IMG}</template></p>",
        "nested": f"""<p><template shadowrootmode=open><span><template shadowrootmode=closed>
            {IMG}</template></span></template></p>""",
        "background": "<p></p>"
        + script(attach("closed", "<p style='$box; background: url($x.png)'></p>")),
        "host's background": "<p></p>"
        + script(attach("closed", "<style>:host { background: url($x.png) }</style>")),
        "attached later": (
            f"<p>{FIRST}</p>",
            attach("closed", "<img src=$x.png style='object-position: 0 0 !important'>"),
        ),
        "styled off the page": (
            FIRST,
            "it = document.createElement('p'); "
            + attach("closed", "<style>p { $box; background: url($x.png) }</style><p></p>")
            + "; await new Promise((go) => setTimeout(go, 99)); cell.prepend(it)",
        ),
        "a part": "<p></p><style>#$id p::part(it) { background: url($x.png) }</style>"
        + script(attach("closed", "<p part=it style='$box'></p>")),
        "parsed by a script": (
            FIRST,
            """cell.setHTMLUnsafe(`<p><template shadowrootmode=closed><style>:host {
                background: url($x.png) }</style></template></p>`)""",
        ),
        "made off the page": (
            FIRST,
            f"it = document.createElement('p'); {attach('closed', IMG)}; cell.prepend(it)",
        ),
    },
    "frames": {
        "own": "<iframe src=$x.html></iframe>",
        "another site's": "<iframe src=$far/$x.html></iframe>",
        "a picture": "<iframe src=$x.png></iframe>",
        "srcdoc": f"<iframe srcdoc='{BODY}'></iframe>",
        "sandboxed": f"<iframe sandbox srcdoc='{BODY}'></iframe>",
        "nested": """<iframe srcdoc='<body style=margin:0><iframe src=$x.html
            style="$box; border: 0"></iframe>'></iframe>""",
        "data": "<iframe src='data:text/html,<body style=margin:0><img src=$data>'></iframe>",
        "blob": "<iframe></iframe>"
        + script("""it.src = URL.createObjectURL(
            new Blob(['<body style=margin:0><img src=$data>'], { type: 'text/html' }))"""),
        "blank": "<iframe></iframe>"
        + script(
            f"Object.assign(it.contentDocument.body, {{ innerHTML: '{IMG}', style: 'margin: 0' }})"
        ),
        "written": "<iframe></iframe>" + script(f"write(it, '{BODY}')"),
        "written before loading": "<iframe src=/never></iframe>" + script(f"write(it, '{BODY}')"),
        "javascript": "<iframe src=javascript:false></iframe>" + script(f"write(it, '{BODY}')"),
        "written again": ("<iframe src=first.html></iframe>", f"write(it, '{BODY}')"),
        "added later": (FIRST, "cell.innerHTML = '<iframe src=$x.html></iframe>'"),
        "added and written": (
            FIRST,
            f"cell.innerHTML = '<iframe src=/never></iframe>'; write(cell.firstChild, '{BODY}')",
        ),
    },
    "canvas": {
        "drawn": CANVAS + script("draw(it, '$x.png')"),
        "pixels": CANVAS
        + script(f"""const off = new OffscreenCanvas(it.width, it.height);
            await draw(off, '$x.png');
            const pixels = off.getContext('2d').getImageData(0, 0, {WIDTH}, {HEIGHT});
            setTimeout(() => it.getContext('2d').putImageData(pixels, 0, 0), 600)"""),
        "worker": CANVAS
        + script(f"""const off = it.transferControlToOffscreen();
            const bitmap = await createImageBitmap(await load('$x.png'));
            it.worker = new Worker(URL.createObjectURL(new Blob([`{WORKER}`])));
            it.worker.postMessage([off, bitmap], [off])"""),
        "pattern": CANVAS
        + script("""const context = it.getContext('2d');
            context.fillStyle = context.createPattern(await load('$x.png'), 'repeat');
            setTimeout(() => context.fillRect(0, 0, it.width, it.height), 600)"""),
        "drawn again": (CANVAS + script("draw(it, 'first.png')"), "draw(it, '$x.png')"),
        "another site's": CANVAS + script("draw(it, '$other/$x.png')"),
        "a cell of another site's sheet": CANVAS
        + script("""it.getContext('2d').drawImage(await load('$other/sprites/$x.png'),
            384, 256, 192, 128, 0, 0, 192, 128)"""),
        "a part of it": "<canvas width=960 height=640 style='width: auto; height: auto'></canvas>"
        + script("""const context = it.getContext('2d');
            context.drawImage(await load('first.png'), 0, 0, 960, 640);
            draw(it, '$x.png')"""),
        "from another canvas": (
            CANVAS + script("draw(it, 'first.png')"),
            """const off = it.cloneNode(); await draw(off, '$x.png');
            it.getContext('2d').drawImage(off, 0, 0)""",
        ),
        "in a loop": (
            CANVAS
            + script("""it.shown = await load('first.png');
                (function loop() { it.getContext('2d').drawImage(it.shown, 0, 0);
                    requestAnimationFrame(loop) })()"""),
            "it.shown = await load('$x.png')",
        ),
    },
    "webgl": {
        "drawn": CANVAS + script("drawWithGl(it, '$x.png')"),
        "drawn again": (CANVAS + script("drawWithGl(it, 'first.png')"), "drawWithGl(it, '$x.png')"),
    },
    "video": {
        "poster": "<video poster=$x.png></video>",
        "poster before a video": "<video poster=$other/$x.png src=fine.webm></video>",
        "poster of a sound": "<video poster=$x.png src=silence.wav autoplay muted loop></video>",
        "paused": "<video src=$x.webm></video>",
        "playing": "<video src=$x.webm autoplay muted loop></video>",
        "another site's": "<video src=$other/$x.webm autoplay muted loop></video>",
        "media source": "<video autoplay muted></video>"
        + script("""const source = new MediaSource(); it.src = URL.createObjectURL(source);
            const bytes = await (await fetch('$x.webm')).arrayBuffer();
            const add = () => source.addSourceBuffer('video/webm; codecs=vp9').appendBuffer(bytes);
            if (source.readyState === 'open') add(); else source.onsourceopen = add"""),
        "played": ("<video poster=first.png preload=none muted src=$x.webm></video>", "it.play()"),
        "new src": ("<video src=first.webm autoplay muted loop></video>", "it.src = '$x.webm'"),
        "new poster": ("<video poster=first.png></video>", "it.poster = '$x.png'"),
    },
}


def cells(surface):
    """(label, the photo's name, whether it begins as "first") for each cell, in order."""
    return [
        (f"{case}: {name}", name, isinstance(parts, tuple))
        for case, parts in PAGES[surface].items()
        for name in ("flagged", "fine")
    ]


def surface_page(surface, other_site):
    # Cookies know no ports, so the other site gets this one too.
    sites = {"other": other_site.url, "far": other_site.url_as("far.test")}
    filled = []
    for parts in PAGES[surface].values():
        markup, change = parts if isinstance(parts, tuple) else (parts, None)
        if change:
            markup += script(f"changes.push(async () => {{ {change} }})")
        for name in ("flagged", "fine"):
            values = {"x": name, "data": data_url(name), "id": f"c{len(filled)}", "box": BOX}
            filled.append(Template(f"<div id=$id>{markup}</div>").substitute(values | sites))
    return page(STYLE + HELPERS + GRID + "".join(filled), {"Set-Cookie": "session=1"})
