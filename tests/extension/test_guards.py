"""A page gains nothing by the extension. Loopback stands in for the person's network."""

from harness.chromium import chromium, extension_page
from harness.site import Reply, page, web_site
from server.extension_folder import EXTENSION_FOLDER
from tests.support.extension import Extension
from tests.support.looks import GRID, eventually, expect_looks

READ = """async (url) => {
  const image = document.images[0], context = new OffscreenCanvas(9, 9).getContext("2d");
  context.drawImage(image, 0, 0);
  const tries = [
    () => fetch(url, { cache: "force-cache" }), () => context.getImageData(0, 0, 1, 1),
  ];
  return (await Promise.allSettled(tries.map(async (one) => one()))).map(({ status }) => status);
}"""
# It notes every address that it is shown.
SERVICE_WORKER = b"""const seen = [];
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => {
  if (event.request.url.endsWith("/seen")) event.respondWith(Response.json(seen));
  else seen.push(event.request.url);
};"""


def test_the_page_cannot_read_another_sites_picture_or_learn_the_key(show, site, other_site):
    site.routes["/worker.js"] = Reply(SERVICE_WORKER, "text/javascript")
    url = f"{other_site.url}/unstored/fine.png"
    tab = show("")
    tab.evaluate("() => navigator.serviceWorker.register('worker.js').then(() => {})")
    tab.wait_for_function("navigator.serviceWorker.controller")
    tab.evaluate(f"document.body.innerHTML = '<img src={url}>'")
    expect_looks(tab, "fine")
    assert other_site.requests == ["/unstored/fine.png"] * 2
    seen = tab.evaluate("""async () => [
      ...(await (await fetch("/seen")).json()), ...performance.getEntries().map(({ name }) => name),
    ]""")
    assert url in seen
    assert [address for address in seen if "#" in address] == []
    assert tab.evaluate(READ, url) == ["rejected", "rejected"]


def test_a_public_page_does_not_reach_the_network_through_it(tmp_path, server, site, routes):
    with web_site(routes) as private:
        first = iter([routes["/unstored/fine.png"]])
        inward = Reply(b"", headers={"Location": f"{private.url}/fine.png"}, status=302)
        site.routes["/bait.png"] = lambda _: next(first, inward)
        site.routes["/"] = page(f"""{GRID}<img src={site.url_as("far.test")}/bait.png>
            <img src=fine.png>
            <div style="background: url({private.url}/first.png)"></div>
            <video poster={private.url}/first.png></video>
            <input type=image src={private.url}/first.png>""")
        public = f"--ip-address-space-overrides=127.0.0.1:{site.server_port}=public"
        with chromium(tmp_path, EXTENSION_FOLDER, [public]) as browser:
            extension = Extension(extension_page(browser))
            extension.change(address=server.url)
            tab = extension.visit(site.url_as("public.test"))
            expect_looks(tab, "grey", "fine")
        assert private.requests == []


def test_in_firefox_it_downloads_nothing_from_the_network(firefox_tab, publish, other_site):
    """Every name here resolves to loopback, so each is a private one."""
    picture = f"<img src={other_site.url_as('inside.test')}/fine.png?%s>"
    firefox_tab.goto(publish(picture % 1, host="public.test"))
    expect_looks(firefox_tab, "fine")
    assert len(other_site.requests) == 1
    # A page that is itself on this machine does get the check for an animation.
    firefox_tab.goto(publish(picture % 2))
    expect_looks(firefox_tab, "fine")
    eventually(lambda: len(other_site.requests), 3)


def test_what_the_pages_policy_blocks_is_not_loaded(show, other_site):
    blocked = f"{other_site.url}/fine.png"
    body = f"""<img src=fine.png><div style="background: url({blocked}?css)"></div>
        <svg><image href={blocked}?svg width=99 height=99 /></svg>
        <input type=image src={blocked}?input>"""
    tab = show(body, {"Content-Security-Policy": "img-src 'self'"})
    expect_looks(tab, "fine")
    tab.wait_for_timeout(500)
    assert other_site.requests == []
