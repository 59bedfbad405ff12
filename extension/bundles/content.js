"use strict";
(() => {
  // extension/shared/browser.js
  var IN_FIREFOX = chrome.runtime.getURL("").startsWith("moz-extension:");

  // extension/content/events.js
  var ANNOUNCED = "edgeveil-announced";
  var NEWS = { root: 1, parsed: 2, animation: 3 };
  var SHEETS_EDITED = "edgeveil-sheets-edited";
  var RULES_EDITED = "edgeveil-rules-edited";
  var FLUSH_STYLE = "edgeveil-flush-style";
  var FLUSH_LAYOUT = "edgeveil-flush-layout";
  var MEDIA_MOVED = "edgeveil-media-moved";
  var CANVAS_DRAWN = "edgeveil-drawn";
  var CANVAS_QUESTION = "edgeveil-canvas-question";
  var CANVAS_ANSWER = "edgeveil-canvas-answer";
  var ANIMATION_ID = "edgeveil";

  // extension/content/page/flush.js
  function flushStyle() {
    if (!IN_FIREFOX) document.dispatchEvent(new Event(FLUSH_STYLE));
  }
  function flushLayout() {
    if (!IN_FIREFOX) document.dispatchEvent(new Event(FLUSH_LAYOUT));
  }

  // extension/shared/text.js
  var text = (key, ...values) => chrome.i18n.getMessage(key, values.map(String));

  // extension/content/capture/formats.js
  var HEAD_BYTES = 1 << 16;
  var ANIMATED = /^GIF8|^.PNG.*acTL|^RIFF.{4}WEBPVP8X.*ANIM|^.{4}ftyp.{0,32}avis|^\xff\n|^.{4}JXL /s;
  var STILL_BYTES = { "image/png": 3.1, "image/gif": 1, "image/webp": 0.5, "image/avif": 0.25 };
  var isSvgAddress = (url) => /^data:image\/svg|^(?!data:).*\.svgz?\b/i.test(url);
  var isRasterAddress = (url) => /^data:image\/(?!svg)|^(?!data:)[^?#]*\.(a?png|p?jpe?g|pjp|jfif|jpe|gif|webp|avif|jxl|bmp|ico|cur|xbm)([?#]|$)/i.test(
    url
  );
  function isAnimated(bytes) {
    if (bytes[0] === 255 && bytes[1] === 216) return false;
    return ANIMATED.test(new TextDecoder("latin1").decode(bytes.subarray(0, HEAD_BYTES)));
  }
  function seemsAnimated({ type, length }, { width, height }) {
    if (/jpe?g|svg|bmp/.test(type)) return false;
    if (length === null) return type !== "image/png";
    return length > 2048 + width * height * (Reflect.get(STILL_BYTES, type) ?? 1);
  }
  var hasSrcset = (image) => Boolean(image.srcset) || image.parentElement?.localName === "picture";
  var DRAWING = { width: 448, height: 448 };
  async function sizeOfImage(image) {
    if (isSvgAddress(image.currentSrc) || !image.naturalWidth) return DRAWING;
    if (!hasSrcset(image)) return { width: image.naturalWidth, height: image.naturalHeight };
    return await sizeOfBitmap(image) ?? DRAWING;
  }
  async function sizeOfBitmap(source) {
    const bitmap = await createImageBitmap(source).catch(() => null);
    const size = bitmap && { width: bitmap.width, height: bitmap.height };
    bitmap?.close();
    return size;
  }
  async function hasSizeOf(file, image) {
    if (file.type.includes("svg")) return true;
    const { width = 0, height = 0 } = await sizeOfBitmap(new Blob([file.bytes])) ?? {};
    const { naturalWidth, naturalHeight } = image;
    if (!hasSrcset(image)) return width === naturalWidth && height === naturalHeight;
    return width > 0 && Math.abs(width * naturalHeight - height * naturalWidth) <= width + height;
  }

  // extension/content/verdicts.js
  var PENDING = { outcome: "waiting" };
  var NO_SERVER = { outcome: "waiting", reason: "server" };
  var PASSED = { outcome: "passed" };
  var ABSENT = { outcome: "absent" };
  var UNREADABLE = { outcome: "unreadable", reason: "unreadable" };
  var PROTECTED = { outcome: "unreadable", reason: "protected" };
  var WORST_FIRST = ["flagged", "waiting", "unreadable", "absent", "passed"];
  function worstOf(verdicts) {
    const rank = ({ outcome }) => WORST_FIRST.indexOf(outcome);
    return verdicts.toSorted((a, b) => rank(a) - rank(b))[0];
  }
  var isDecided = (verdict) => verdict?.outcome === "passed" || verdict?.outcome === "flagged";
  var ICON_PX = 32;
  var isIconSize = ({ width, height }) => width < ICON_PX && height < ICON_PX;

  // extension/content/weak-list.js
  var WeakList = class {
    /** @type {Set<WeakRef<Item>>} */
    #references = /* @__PURE__ */ new Set();
    /** @type {WeakMap<Item, WeakRef<Item>>} */
    #referenceTo = /* @__PURE__ */ new WeakMap();
    #pruneAt = 1e3;
    /** @param {Item} item */
    add(item) {
      if (this.#referenceTo.has(item)) return;
      const reference = new WeakRef(item);
      this.#referenceTo.set(item, reference);
      this.#references.add(reference);
      if (this.size > this.#pruneAt) this.#pruneAt = 1e3 + 2 * [...this].length;
    }
    /** @param {Item} item */
    has(item) {
      return this.#referenceTo.has(item);
    }
    /** @param {Item} item */
    delete(item) {
      const reference = this.#referenceTo.get(item);
      this.#referenceTo.delete(item);
      return reference !== void 0 && this.#references.delete(reference);
    }
    /** It counts the items collected since the last iteration too. */
    get size() {
      return this.#references.size;
    }
    *[Symbol.iterator]() {
      for (const reference of this.#references) {
        const item = reference.deref();
        if (item) yield item;
        else this.#references.delete(reference);
      }
    }
  };

  // extension/content/page/restyles.js
  var IN_ROOTS = [
    ...["pointerover", "pointerout", "pointerdown", "pointerup", "focusin", "focusout"],
    ...["change", "input", "toggle", "animationstart", "transitionend"]
  ];
  var IN_WINDOW = ["resize", "hashchange", "beforeprint", "afterprint", "fullscreenchange"];
  var MAX_SCOPES = 8;
  var isWithin = (node, scopes) => !scopes || scopes.some((scope) => scope.contains(node));
  var Restyles = class {
    #observer = new MutationObserver((mutations) => this.#onMutations(mutations));
    #listening = new AbortController();
    /** @type {WeakSet<Root>} */
    #watched = /* @__PURE__ */ new WeakSet();
    #frame = 0;
    #listener;
    #signal;
    /**
     * @param {(scopes?: Node[]) => void} listener Told at once where a change is likely, and in the
     *   next frame that it may be anywhere, as `:has()` and inheritance allow.
     * @param {AbortSignal} signal
     */
    constructor(listener, signal2) {
      this.#listener = listener;
      this.#signal = signal2;
      signal2.addEventListener("abort", () => this.pause());
    }
    /** @param {Root} root */
    watch(root) {
      if (this.#watched.has(root) || this.#signal.aborted) return;
      this.#watched.add(root);
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true });
      const options = { capture: true, passive: true, signal: this.#listening.signal };
      const later = () => this.#tellInFrame();
      for (const type of IN_ROOTS) root.addEventListener(type, later, options);
      if (root !== document) {
        this.watch(document);
        return;
      }
      for (const type of IN_WINDOW) window.addEventListener(type, () => this.tell(), options);
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", later, options);
    }
    pause() {
      this.#observer.disconnect();
      this.#listening.abort();
      this.#listening = new AbortController();
      this.#watched = /* @__PURE__ */ new WeakSet();
      cancelAnimationFrame(this.#frame);
      this.#frame = 0;
    }
    /** @param {Node[]} [scopes] */
    tell(scopes) {
      if (scopes) this.#tellInFrame();
      this.#listener(scopes);
    }
    #tellInFrame() {
      this.#frame ||= requestAnimationFrame(() => {
        this.#frame = 0;
        this.#listener();
      });
    }
    /** @param {MutationRecord[]} mutations */
    #onMutations(mutations) {
      const scopes = /* @__PURE__ */ new Set();
      for (const { target, attributeName } of mutations) {
        const reachesSiblings = attributeName && attributeName !== "style";
        scopes.add(reachesSiblings && target.parentNode || target);
        if (scopes.size > MAX_SCOPES) return this.tell();
      }
      this.tell([...scopes]);
    }
  };

  // extension/content/page/watched-elements.js
  var WatchedElements = class {
    /** @type {WeakList<Element>} */
    #elements = new WeakList();
    #restyles;
    /**
     * @param {(elements: Element[]) => void} listener Gets those that are on the page.
     * @param {AbortSignal} signal
     */
    constructor(listener, signal2) {
      this.#restyles = new Restyles((scopes) => {
        const present = [...this.#elements].filter((element) => element.isConnected);
        if (!this.#elements.size) this.#restyles.pause();
        const elements = present.filter((element) => isWithin(element, scopes));
        if (elements.length) listener(elements);
      }, signal2);
    }
    /** @param {Element} element */
    add(element) {
      this.#elements.add(element);
      this.#restyles.watch(
        /** @type {Root} */
        element.getRootNode()
      );
    }
    /** @param {Element} element */
    delete(element) {
      this.#elements.delete(element);
    }
    /** For a change that no mutation or event tells of. */
    restyled() {
      if (this.#elements.size) this.#restyles.tell();
    }
  };

  // extension/content/cover/guard.js
  var BLANK = { style: { clipPath: "inset(50%)", opacity: "0", visibility: "hidden" } };
  var Guard = class {
    /** @type {WeakMap<Element, Map<string, Way[]>>} By style name: the way in use, then the rest. */
    #ways = /* @__PURE__ */ new WeakMap();
    /** @type {Set<Element>} */
    #unchecked = /* @__PURE__ */ new Set();
    #watched;
    #styles;
    /** @type {(elements: Element[]) => void} Of those watched, when they may have been restyled. */
    onRestyled = () => {
    };
    /**
     * @param {import("./styles.js").Styles} styles
     * @param {AbortSignal} signal
     */
    constructor(styles, signal2) {
      this.#styles = styles;
      this.#watched = new WatchedElements((elements) => {
        this.#check(elements);
        this.onRestyled(elements);
      }, signal2);
    }
    /**
     * @param {Element} element
     * @param {string} name As for `Styles`.
     * @param {Way[]} ways The last needs no `expected`.
     * @param {boolean} [lasting] Whether to check it again whenever the page changes.
     */
    set(element, name, ways, lasting = false) {
      this.#styles.set(element, name, ways[0]?.style ?? null);
      const all = this.#ways.get(element) ?? /* @__PURE__ */ new Map();
      if (ways.length < 2) {
        all.delete(name);
        if (!all.size) this.#watched.delete(element);
        return;
      }
      this.#ways.set(element, all.set(name, [...ways]));
      if (!this.#unchecked.size) queueMicrotask(() => this.#checkNew());
      this.#unchecked.add(element);
      if (lasting) this.#watched.add(element);
    }
    /** For a change that no mutation or event tells of. */
    restyled() {
      this.#watched.restyled();
    }
    #checkNew() {
      const elements = [...this.#unchecked];
      this.#unchecked.clear();
      this.#check(elements);
    }
    /** @param {Element[]} elements */
    #check(elements) {
      if (elements.length) flushStyle();
      const failed = elements.flatMap(
        (element) => [...this.#ways.get(element) ?? []].filter(([name, [way]]) => element.isConnected && !holds(element, name, way)).map(([name, ways]) => ({ element, name, ways }))
      );
      for (const { element, name, ways } of failed) {
        ways.shift();
        this.#styles.set(element, name, ways[0].style);
      }
      if (failed.length) this.#check(failed.map(({ element }) => element));
    }
  };
  function holds(element, name, { expected = {} }) {
    const style = getComputedStyle(element, name.match(/::.*/)?.[0]);
    return Object.entries(expected).every(([property, start]) => {
      const value = String(Reflect.get(style, property));
      return !value || value.startsWith(start);
    });
  }

  // extension/content/cover/cover.js
  var SHIFT = "65536px";
  var SHOWN = { "--edgeveil-shift": "initial" };
  var OUT_OF_BOX = { objectPosition: `0px ${SHIFT}` };
  var HIDDEN = { "--edgeveil-shift": SHIFT, ...OUT_OF_BOX };
  var Cover = class {
    /** @type {WeakMap<Element, Verdict>} */
    #verdicts = /* @__PURE__ */ new WeakMap();
    /** @type {WeakMap<Element, number>} The longer side. */
    #lengths = /* @__PURE__ */ new WeakMap();
    /** @type {WeakMap<Element, Style>} */
    #standIns = /* @__PURE__ */ new WeakMap();
    // It reports before the paint, so a picture that grows is covered in time.
    #sizes = new ResizeObserver((entries) => this.#measure(entries));
    #guard;
    #mayBlur;
    /** @type {(element: Element) => void} */
    onOutgrownIcon = () => {
    };
    /**
     * @param {import("./guard.js").Guard} guard
     * @param {() => boolean} mayBlur
     * @param {AbortSignal} signal
     */
    constructor(guard, mayBlur, signal2) {
      this.#guard = guard;
      this.#mayBlur = mayBlur;
      signal2.addEventListener("abort", () => this.#sizes.disconnect());
    }
    /**
     * @param {Element} element
     * @param {Verdict} verdict
     */
    show(element, verdict) {
      if (!this.#verdicts.has(element)) this.#sizes.observe(element);
      this.#verdicts.set(element, verdict);
      if (verdict.outcome !== "waiting" || verdict.reason) this.#standIns.delete(element);
      this.#paint(element, verdict);
    }
    /**
     * A browser goes on showing an image's old picture while the new one loads. This does so until
     * the new one has a verdict. Call it while the old one is still shown.
     * @param {Element} image
     * @param {string} address Of the old picture.
     */
    standIn(image, address) {
      const { objectFit, objectPosition } = getComputedStyle(image);
      const sizes = { fill: "100% 100%", cover: "cover", none: "auto" };
      this.#standIns.set(image, {
        backgroundImage: `url(${JSON.stringify(address)})`,
        backgroundSize: Reflect.get(sizes, objectFit) ?? "contain",
        backgroundPosition: objectPosition,
        backgroundOrigin: "content-box",
        backgroundRepeat: "no-repeat"
      });
    }
    /** @param {Element} element */
    isIcon(element) {
      const length = this.#lengths.get(element) ?? 0;
      return length > 0 && length < ICON_PX;
    }
    /** @param {ResizeObserverEntry[]} entries */
    #measure(entries) {
      const wereIcons = entries.map(({ target }) => this.isIcon(target));
      for (const { target, contentRect } of entries) {
        const { width, height } = target.getBoundingClientRect();
        this.#lengths.set(target, Math.max(width, height, contentRect.width, contentRect.height));
      }
      entries.forEach(({ target }, index) => {
        const verdict = (
          /** @type {Verdict} */
          this.#verdicts.get(target)
        );
        const changed = wereIcons[index] !== this.isIcon(target);
        if (changed || verdict.outcome === "flagged") this.#paint(target, verdict);
        if (changed && wereIcons[index]) this.onOutgrownIcon(target);
      });
    }
    /**
     * @param {Element} element
     * @param {Verdict} verdict
     */
    #paint(element, verdict) {
      const { outcome, reason } = verdict;
      if (outcome === "passed" || outcome !== "flagged" && this.isIcon(element)) {
        this.#guard.set(element, "picture", [{ style: SHOWN }]);
        return;
      }
      const fill = reason ? fillFor(element, reason) : this.#standIns.get(element);
      if (!fill && isHiddenByDefault(element)) {
        this.#guard.set(element, "picture", []);
        return;
      }
      const ways = [{ style: { ...HIDDEN, ...fill }, expected: OUT_OF_BOX }];
      if (reason || isSvgAddress(Reflect.get(element, "currentSrc") ?? "")) {
        ways.push({ style: { ...HIDDEN, ...BLANK.style } });
      }
      const radius = outcome === "flagged" && this.#blurRadius(element);
      if (radius) {
        const filter2 = `blur(${radius}px) saturate(0.5)`;
        ways.unshift({ style: { ...SHOWN, filter: filter2, clipPath: "inset(0)" }, expected: { filter: filter2 } });
      }
      this.#guard.set(element, "picture", ways, outcome === "flagged");
    }
    /**
     * At least a tenth of the longer side.
     * @param {Element} element
     */
    #blurRadius(element) {
      const length = this.#lengths.get(element);
      if (!length || !this.#mayBlur() || element.localName === "video") return null;
      return [16, 32, 64, 128, 256].find((radius) => radius >= length / 10);
    }
  };
  function isHiddenByDefault(element) {
    const image = (
      /** @type {HTMLImageElement} */
      element
    );
    if (element.localName !== "img" || hasSrcset(image) || !isRasterAddress(image.src)) return false;
    const { currentSrc } = image;
    return (!currentSrc || currentSrc === image.src) && !image.closest("object");
  }
  var notice;
  function fillFor(element, reason) {
    const backgroundColor = element.localName === "canvas" ? "#76767699" : "#767676";
    if (reason !== "server") return { backgroundColor };
    notice ??= noticeOf(text("cover_server").split("\n"));
    return { backgroundColor, ...notice };
  }
  function noticeOf(lines) {
    const escaped = lines.map((line) => line.replace(/[<&]/g, (sign) => `&#${sign.charCodeAt(0)};`));
    const texts = escaped.map((line, index) => `<text x="6" y="${15 + 14 * index}">${line}</text>`);
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="60" fill="#fff"
    font-family="sans-serif" font-size="12">${texts.join("")}</svg>`;
    return { background: `url("data:image/svg+xml,${encodeURIComponent(svg)}") no-repeat #767676` };
  }

  // extension/content/cover/styles.js
  var Styles = class {
    /** @type {WeakMap<Element, Map<string, {animation: Animation, text: string}>>} */
    #applied = /* @__PURE__ */ new WeakMap();
    /** @type {WeakList<Element>} */
    #elements = new WeakList();
    #signal;
    /** @param {AbortSignal} signal Takes them all away. */
    constructor(signal2) {
      this.#signal = signal2;
      signal2.addEventListener("abort", () => {
        for (const element of this.#elements) {
          for (const { animation } of this.#applied.get(element)?.values() ?? []) animation.cancel();
        }
      });
    }
    /**
     * @param {Element} element
     * @param {string} name It replaces the element's style of this name. One such as "css::before"
     *   is for that pseudo-element.
     * @param {Style | null} style
     */
    set(element, name, style) {
      const applied = this.#applied.get(element) ?? /* @__PURE__ */ new Map();
      const text2 = style && JSON.stringify(style);
      if (this.#signal.aborted || text2 === (applied.get(name)?.text ?? null)) return;
      applied.get(name)?.animation.cancel();
      applied.delete(name);
      if (!style) return;
      const pseudoElement = name.match(/::.*/)?.[0];
      const timing = (
        /** @type {const} */
        { duration: 1, fill: "both", pseudoElement }
      );
      const effect = new KeyframeEffect(element, [style, style], timing);
      const animation = new Animation(effect, element.ownerDocument.timeline);
      animation.id = ANIMATION_ID;
      animation.currentTime = 0;
      this.#applied.set(element, applied.set(name, { animation, text: text2 }));
      this.#elements.add(element);
    }
    /**
     * The newest animation wins, so this must follow one of the page's.
     * @param {Element} element
     */
    renew(element) {
      for (const [name, { text: text2 }] of [...this.#applied.get(element) ?? []]) {
        this.set(element, name, null);
        this.set(element, name, JSON.parse(text2));
      }
    }
  };

  // extension/content/cover/off-switch.js
  function switchCoverOff(signal2) {
    const styles = new Styles(signal2);
    const apply = () => {
      if (document.documentElement) styles.set(document.documentElement, "off", SHOWN);
    };
    const observer = new MutationObserver(apply);
    observer.observe(document, { childList: true });
    signal2.addEventListener("abort", () => observer.disconnect());
    apply();
    if (!document.body) return;
    flushStyle();
    for (const animation of document.getAnimations()) {
      if (Reflect.get(animation, "transitionProperty") === "object-position") animation.finish();
    }
  }

  // extension/shared/bytes.js
  function joinBytes(pieces) {
    const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
    let offset = 0;
    for (const piece of pieces) {
      bytes.set(piece, offset);
      offset += piece.length;
    }
    return bytes;
  }
  async function readUpTo(response, limit) {
    const reader = (
      /** @type {ReadableStream<Bytes>} */
      response.body.getReader()
    );
    const chunks = [];
    let length = 0;
    let whole = false;
    while (!whole && length <= limit) {
      const { done, value } = await reader.read();
      whole = done;
      if (value) chunks.push(value);
      length += value?.length ?? 0;
    }
    if (!whole) reader.cancel().catch(() => {
    });
    return { bytes: joinBytes(chunks), whole };
  }

  // extension/shared/headers.js
  function describe(headers) {
    const value = (name) => headers.get(name)?.toLowerCase() ?? "";
    const varied = value("vary").match(/[^,\s]+/g) ?? /** @type {string[]} */
    [];
    return {
      type: value("content-type").split(";")[0].trim(),
      length: Number(value("content-length")) || null,
      tag: value("etag") || null,
      caching: varied.includes("*") ? "none" : cachingOf(`${value("cache-control")} ${value("pragma")}`),
      varies: varied.some((header) => !/^accept(-encoding)?$/.test(header))
    };
  }
  function cachingOf(directives) {
    if (directives.includes("no-store")) return "none";
    if (/no-cache|max-age=0/.test(directives)) return "briefly";
    return directives.includes("max-age") ? "promised" : "unstated";
  }
  function isSameFile(one, other) {
    const comparable = (
      /** @type {const} */
      ["tag", "length"].filter(
        (key) => one[key] && other[key]
      )
    );
    return comparable.length ? comparable.every((key) => one[key] === other[key]) : null;
  }

  // extension/content/worker.js
  async function askWorker(type, detail) {
    const reply = await chrome.runtime.sendMessage({ type, detail });
    if (!reply || "error" in reply) throw new Error(reply?.error);
    return reply.answer;
  }
  var uniqueId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

  // extension/content/capture/files.js
  var MAX_FILE_BYTES = 50 << 20;
  var TIMEOUT_MS = 3e4;
  var CACHE_TIMEOUT_MS = 1500;
  var ACCEPT_IMAGE = "image/jxl,image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8";
  var isOwn = (url) => /^(data|blob):/.test(url) || new URL(url).origin === self.origin;
  var question = null;
  async function responseTo(url) {
    if (!/^https?:/.test(url)) return null;
    if (!question) {
      const urls = [];
      const answers = new Promise((resolve) => setTimeout(resolve)).then(() => {
        question = null;
        return askWorker("responses", urls);
      });
      question = { urls, answers };
    }
    const index = question.urls.push(url) - 1;
    return (await question.answers)[index];
  }
  var recentKeys = null;
  function currentKeys() {
    if (!recentKeys) {
      recentKeys = askWorker("fileKeys", null);
      setTimeout(() => {
        recentKeys = null;
      }, 1e3);
    }
    return recentKeys;
  }
  async function requestAgain(url, withCookies, options) {
    const address = new URL(url);
    if (!IN_FIREFOX && /^https?:/.test(url)) {
      const keys = await currentKeys();
      address.hash = withCookies ? keys.withCookies : keys.withoutCookies;
    }
    const credentials = withCookies ? "include" : "omit";
    const request = (cache) => fetch(address, { ...options, credentials, cache }).catch(() => null);
    let response = await request("force-cache");
    if (response && !response.ok) response = await request("reload");
    return response?.ok ? response : null;
  }
  async function read(request, limit, timeout, signal2) {
    const stop2 = new AbortController();
    const timer = setTimeout(() => stop2.abort(), timeout);
    try {
      const response = await request(AbortSignal.any([signal2, stop2.signal]));
      signal2.throwIfAborted();
      const facts = response?.ok && describe(response.headers);
      if (!facts || facts.type === "text/html") return null;
      const tooLong = (facts.length ?? 0) > MAX_FILE_BYTES && limit >= MAX_FILE_BYTES;
      if (tooLong || facts.type.startsWith("multipart/")) {
        return { ...facts, bytes: new Uint8Array(), whole: false };
      }
      return { ...facts, ...await readUpTo(response, limit) };
    } catch {
      signal2.throwIfAborted();
      return null;
    } finally {
      clearTimeout(timer);
      stop2.abort();
    }
  }
  async function cachedFile(url, signal2) {
    if (!isOwn(url)) return null;
    const headers = { Accept: ACCEPT_IMAGE };
    const request = (signal3) => fetch(url, { cache: "only-if-cached", mode: "same-origin", headers, signal: signal3 });
    const timeout = /^https?:/.test(url) ? CACHE_TIMEOUT_MS : TIMEOUT_MS;
    return read(request, MAX_FILE_BYTES, timeout, signal2);
  }
  async function sameFile({ url, shown, image }, limit, signal2) {
    const referrerPolicy = (
      /** @type {ReferrerPolicy} */
      image?.referrerPolicy ?? ""
    );
    const options = { headers: { Accept: ACCEPT_IMAGE }, referrerPolicy };
    const byWorker = IN_FIREFOX && !isOwn(shown?.url ?? url);
    const get = (withCookies) => byWorker ? askWorker("download", { url: shown?.url ?? url, limit, kind: "picture" }) : read(
      (signal3) => requestAgain(url, withCookies, { ...options, signal: signal3 }),
      limit,
      TIMEOUT_MS,
      signal2
    );
    for (const withCookies of byWorker ? [false] : [true, false]) {
      const file = await get(withCookies);
      if (!file) continue;
      const same = shown && isSameFile(shown, file);
      const fromCache = withCookies && !file.varies && file.caching !== "none";
      if (same !== null) return same ? file : null;
      if (fromCache || !file.whole) return file;
      if (image && !await hasSizeOf(file, image)) return null;
      const again = file.caching === "none" ? await get(withCookies) : file;
      return again?.bytes.toBase64() === file.bytes.toBase64() ? file : null;
    }
    return null;
  }
  async function sheetText(url, signal2) {
    let base = url;
    const request = async (signal3) => {
      const options = { headers: { Accept: "text/css,*/*;q=0.1" }, signal: signal3 };
      const response = await requestAgain(url, true, options) ?? await requestAgain(url, false, options);
      base = response?.url ?? url;
      return response;
    };
    if (IN_FIREFOX) base = (await responseTo(url))?.url ?? url;
    const file = IN_FIREFOX ? await askWorker("download", { url: base, limit: MAX_FILE_BYTES, kind: "sheet" }) : await read(request, MAX_FILE_BYTES, TIMEOUT_MS, signal2);
    return file?.whole ? { css: new TextDecoder().decode(file.bytes), base } : null;
  }

  // extension/content/capture/memory.js
  var MAX_ADDRESSES = 1e3;
  var MAX_ADDRESS_LENGTH = 1e5;
  function cropKey(crop) {
    if (!crop) return "";
    const [across, down] = [crop.width, crop.height].map((side) => 2 ** Math.round(Math.log2(side)));
    return [across, down, Math.round(3 * crop.x / across), Math.round(3 * crop.y / down)].join();
  }
  var Memory = class {
    /** @type {Map<string, Entry>} */
    #entries = /* @__PURE__ */ new Map();
    #loads = new PerformanceObserver((list) => this.#forget(list.getEntries()));
    /** @param {AbortSignal} signal */
    constructor(signal2) {
      this.#loads.observe({ type: "resource" });
      signal2.addEventListener("abort", () => this.#loads.disconnect());
    }
    /**
     * @param {string} url
     * @param {Box} [crop]
     */
    recall(url, crop) {
      this.#forget(this.#loads.takeRecords());
      return this.#entries.get(url)?.findings.get(cropKey(crop));
    }
    /**
     * Call this before judging, and the function that it gives with the finding.
     * @param {string} url
     * @param {Box} [crop]
     */
    #expect(url, crop) {
      const { findings } = this.#entry(url);
      return (finding) => {
        const lasts = isDecided(finding) && finding.caching !== "none" && !finding.endless;
        const size = finding.size ?? findings.get(cropKey(crop))?.size;
        if (lasts) findings.set(cropKey(crop), { ...finding, size });
        return finding;
      };
    }
    /**
     * Many elements share a sprite sheet or an avatar, and wait for the first one's verdict.
     * @param {string} url
     * @param {{crop?: Box, signal: AbortSignal}} request
     * @param {() => Promise<Finding>} judge
     * @param {(known: Finding) => boolean} suffices
     */
    async once(url, { crop, signal: signal2 }, judge, suffices) {
      const key = cropKey(crop);
      await this.#entry(url).underWay.get(key);
      signal2.throwIfAborted();
      const known = this.recall(url, crop);
      if (known && suffices(known)) return known;
      const { underWay } = this.#entry(url);
      const keep = this.#expect(url, crop);
      const answer = judge().then(keep);
      underWay.set(
        key,
        answer.catch(() => {
        })
      );
      return answer;
    }
    clear() {
      this.#entries.clear();
    }
    /** @param {string} url */
    #entry(url) {
      this.#forget(this.#loads.takeRecords());
      const entry = this.#entries.get(url) ?? { findings: /* @__PURE__ */ new Map(), underWay: /* @__PURE__ */ new Map() };
      this.#entries.delete(url);
      if (url.length <= MAX_ADDRESS_LENGTH) this.#entries.set(url, entry);
      if (this.#entries.size > MAX_ADDRESSES)
        this.#entries.delete(this.#entries.keys().next().value ?? "");
      return entry;
    }
    /** @param {PerformanceEntryList} loads */
    #forget(loads) {
      for (
        const { name, initiatorType } of
        /** @type {PerformanceResourceTiming[]} */
        loads
      ) {
        if (initiatorType !== "fetch") this.#entries.get(name)?.findings.clear();
      }
    }
  };

  // extension/content/capture/bmp.js
  var HEADER_BYTES = 124;
  function asBmp(pixels, { width, height }) {
    const file = new Uint8Array(HEADER_BYTES + pixels.byteLength);
    const header = new DataView(file.buffer);
    file.set([66, 77]);
    const fields = [
      ...[file.length, 0, HEADER_BYTES],
      // Size, reserved, the pixels' offset.
      ...[108, width, -height, 1 | 32 << 16],
      // Version 4, from the top, one plane of 32 bits.
      ...[3, 0, 0, 0, 0, 0],
      // With masks, and no resolution or palette.
      ...[255, 65280, 16711680, 4278190080]
    ];
    for (const [index, value] of fields.entries()) header.setInt32(2 + 4 * index, value, true);
    pixelsIn(file).set(pixels);
    return file;
  }
  var pixelsIn = (bmp) => new Int32Array(bmp.buffer, HEADER_BYTES);
  function isBlank(bmp) {
    const pixels = pixelsIn(bmp);
    for (let index = 1; index < pixels.length; index++) if (pixels[index] !== pixels[0]) return false;
    return true;
  }
  var isTransparent = (bmp) => pixelsIn(bmp)[0] === 0 && isBlank(bmp);

  // extension/content/capture/pixels.js
  function bmpOf(source, natural, inputs, crop) {
    const part = crop ?? { x: 0, y: 0, width: natural.width, height: natural.height };
    const divisor = divisorFor(part, inputs, "naturalWidth" in source ? 3 : 1.5);
    const width = Math.max(1, Math.floor(part.width / divisor));
    const height = Math.max(1, Math.floor(part.height / divisor));
    const [across, down] = [width / part.width, height / part.height];
    const canvas = new OffscreenCanvas(width, height);
    try {
      const context = (
        /** @type {OffscreenCanvasRenderingContext2D} */
        canvas.getContext("2d", { willReadFrequently: true })
      );
      context.imageSmoothingQuality = "medium";
      const size = (
        /** @type {const} */
        [natural.width * across, natural.height * down]
      );
      context.drawImage(source, -part.x * across, -part.y * down, ...size);
      const { buffer } = context.getImageData(0, 0, width, height).data;
      const pixels = new Int32Array(IN_FIREFOX ? structuredClone(buffer) : buffer);
      return asBmp(pixels, { width, height });
    } catch {
      return null;
    } finally {
      canvas.width = 0;
    }
  }
  async function bmpOfVideo(video, inputs) {
    const copied = !IN_FIREFOX && await copyFrame(video, inputs);
    return copied || bmpOf(video, { width: video.videoWidth, height: video.videoHeight }, inputs);
  }
  async function copyFrame(video, inputs) {
    let frame;
    try {
      frame = new VideoFrame(video);
      if (Reflect.get(frame, "rotation")) return null;
      const size = (
        /** @type {DOMRectReadOnly} */
        frame.visibleRect
      );
      const pixels = new Int32Array(size.width * size.height);
      await frame.copyTo(pixels, { format: "RGBA" });
      const reduced = averageBlocks(pixels, size, Math.min(16, divisorFor(size, inputs, 1.5)));
      return asBmp(reduced.pixels, reduced);
    } catch {
      return null;
    } finally {
      frame?.close();
    }
  }
  function divisorFor({ width, height }, inputs, margin) {
    const MOST_PIXELS = 6e6;
    const LONGEST_CANVAS = 32e3;
    const side = margin * Math.max(...inputs.map((input) => Math.min(input.width, input.height)));
    const spare = Math.floor(Math.log2(Math.min(width, height) / side));
    const excess = Math.max(
      Math.sqrt(width * height / MOST_PIXELS),
      Math.max(width, height) / LONGEST_CANVAS
    );
    return 2 ** Math.max(0, spare, Math.ceil(Math.log2(excess)));
  }
  function averageBlocks(source, from, side) {
    const stride = from.width;
    const width = Math.floor(stride / side);
    const height = Math.floor(from.height / side);
    const shift = 2 * Math.log2(side);
    const half = (side * side >> 1) * 65537;
    const pixels = new Int32Array(width * height);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        let even = half;
        let odd = half;
        for (let row = y * side; row < (y + 1) * side; row++) {
          for (let at = row * stride + x * side, end = at + side; at < end; at++) {
            even = even + (source[at] & 16711935) | 0;
            odd = odd + (source[at] >> 8 & 16711935) | 0;
          }
        }
        pixels[y * width + x] = even >>> shift & 16711935 | (odd >>> shift & 16711935) << 8;
      }
    }
    return { pixels, width, height };
  }

  // extension/content/capture/puzzles.js
  var MAX_SIZE = { width: 400, height: 160 };
  var MAX_GAP_PX = 150;
  var FIELDS = "input:is(:not([type]), [type=text i], [type=number i], [type=tel i])";
  function isPuzzle(element, url) {
    flushLayout();
    const box = element.getBoundingClientRect();
    if (box.width > MAX_SIZE.width || box.height > MAX_SIZE.height) return false;
    if (/captcha/i.test(url)) return true;
    const group = element.closest("form") ?? element.parentElement?.parentElement;
    return [...group?.querySelectorAll(FIELDS) ?? []].some((field) => {
      const { left, right, top: top2, bottom, width } = field.getBoundingClientRect();
      const gap = Math.max(left - box.right, box.left - right, top2 - box.bottom, box.top - bottom);
      return width > 0 && gap <= MAX_GAP_PX;
    });
  }

  // extension/content/capture/pictures.js
  var LARGE_PIXELS = 15e5;
  var Pictures = class {
    /** @type {Set<string>} */
    #forbidden = /* @__PURE__ */ new Set();
    #server;
    /**
     * @param {import("./server.js").Server} server
     * @param {AbortSignal} signal
     */
    constructor(server, signal2) {
      this.#server = server;
      this.memory = new Memory(signal2);
      const note = (event) => {
        if (event.disposition === "enforce" && event.effectiveDirective === "img-src") {
          this.#forbidden.add(event.blockedURI);
        }
      };
      window.addEventListener("securitypolicyviolation", note, { capture: true, signal: signal2 });
    }
    /**
     * A picture that the page names, but whose element gives no access to it.
     * @param {string} url
     * @param {Request} request
     * @returns {Promise<Finding>}
     */
    async address(url, request) {
      await this.#server.allowed;
      if (this.#forbidden.has(url.split("#")[0])) return ABSENT;
      const judge = () => this.#address(url, request);
      return this.memory.once(url, request, judge, ({ size }) => Boolean(size));
    }
    /**
     * A loaded `<img>`.
     * @param {HTMLImageElement} image
     * @param {Request} request
     * @returns {Promise<Finding>}
     */
    image(image, request) {
      const url = image.currentSrc;
      const judge = async () => {
        const finding = image.currentSrc === url ? await this.#image(image, request) : PENDING;
        return image.complete && image.currentSrc === url ? finding : PENDING;
      };
      return this.memory.once(url, request, judge, ({ caching }) => caching === "promised");
    }
    /**
     * @param {string} url
     * @param {Request} request
     * @returns {Promise<Finding>}
     */
    async #address(url, request) {
      const { element, signal: signal2 } = request;
      const loaded = !IN_FIREFOX && performance.getEntriesByName(url).length > 0;
      const shown = loaded ? await responseTo(url) : null;
      if (shown?.caching === "none") {
        if (isPuzzle(element, url)) return { ...PASSED, caching: "none" };
        if (!await this.#server.inputs(signal2)) return NO_SERVER;
        const file = shown.changed ? null : await sameFile({ url, shown }, MAX_FILE_BYTES, signal2);
        const copy = file?.whole && await imageOf(file, signal2);
        return copy ? { ...await this.#file(file, request), size: naturalSize(copy) } : UNREADABLE;
      }
      const image = await loadImage(url, signal2);
      if (!image) return ABSENT;
      const now = shown ?? await responseTo(url);
      if (!IN_FIREFOX && now?.caching === "none" && now.changed) return UNREADABLE;
      const finding = await this.#image(image, request, now);
      return finding.endless ? UNREADABLE : { ...finding, size: naturalSize(image) };
    }
    /**
     * @param {HTMLImageElement} image
     * @param {Request} request
     * @param {PageResponse | null} [known]
     * @returns {Promise<Finding>}
     */
    async #image(image, request, known) {
      const { element, signal: signal2, crop } = request;
      const url = image.currentSrc;
      const size = await sizeOfImage(image);
      if (isIconSize(size)) return PASSED;
      const [inputs, shown] = await Promise.all([
        this.#server.inputs(signal2),
        known === void 0 ? responseTo(url) : known
      ]);
      if (!inputs) return NO_SERVER;
      const endless = shown?.type.startsWith("multipart/");
      const uncached = shown?.caching === "none";
      const own = isOwn(shown?.url ?? url);
      const wanted = { url, shown, image };
      const mustWait = uncached && element === image && !image.checkVisibility();
      const stored = shown ? !uncached : !(url.startsWith("http") && hasServiceWorker());
      const atHand = own && stored && !endless && !crop;
      const cached = await (request.kept ?? (atHand ? cachedFile(url, signal2) : null));
      if (cached && mayStandIn(cached, size)) {
        const verdict2 = await this.#server.judge(cached.bytes, signal2);
        if (verdict2.outcome !== "unreadable") return { ...verdict2, caching: cached.caching };
      }
      const withheld = !IN_FIREFOX && !own && image.crossOrigin === null;
      const bmp = withheld ? null : bmpOf(image, crop ? naturalSize(image) : size, inputs, crop);
      if (!bmp) {
        if (mustWait) return ABSENT;
        if (uncached && isPuzzle(element, url)) return { ...PASSED, caching: "none" };
        const file2 = endless ? null : await sameFile(wanted, MAX_FILE_BYTES, signal2);
        return file2?.whole ? this.#file(file2, request) : UNREADABLE;
      }
      const caching = (shown ?? cached)?.caching;
      const verdict = { ...await this.#server.judge(bmp, signal2), caching };
      if (endless) return { ...verdict, endless };
      if (verdict.outcome !== "passed" || crop) return verdict;
      if (shown?.type === "image/jpeg") return verdict;
      if (uncached && !seemsAnimated(shown, size)) return verdict;
      if (mustWait) return ABSENT;
      if (uncached && isPuzzle(element, url)) return verdict;
      const head = cached ?? await sameFile(wanted, uncached ? MAX_FILE_BYTES : HEAD_BYTES, signal2);
      if (head?.type.startsWith("multipart/")) return { ...verdict, endless: true };
      const animated = head ? isAnimated(head.bytes) : /\.(gif|apng)\b/i.test(url);
      if (!animated) return verdict;
      const file = head?.whole ? head : await sameFile(wanted, MAX_FILE_BYTES, signal2);
      return file?.whole ? { ...await this.#server.judge(file.bytes, signal2), caching } : UNREADABLE;
    }
    /**
     * @param {PictureFile} file
     * @param {Request} request
     * @returns {Promise<Finding>}
     */
    async #file(file, { signal: signal2, crop }) {
      const asItIs = !crop && !file.type.includes("svg");
      let verdict = asItIs ? await this.#server.judge(file.bytes, signal2) : UNREADABLE;
      if (!isDecided(verdict) && verdict.outcome !== "waiting" && (crop || !isAnimated(file.bytes))) {
        const [copy, inputs] = await Promise.all([
          imageOf(file, signal2),
          this.#server.inputs(signal2)
        ]);
        if (!inputs) return NO_SERVER;
        const size = copy && (crop ? naturalSize(copy) : await sizeOfImage(copy));
        const bmp = copy && size && bmpOf(copy, size, inputs, crop);
        if (bmp) verdict = await this.#server.judge(bmp, signal2);
      }
      return { ...verdict, caching: file.caching };
    }
  };
  function mayStandIn({ whole, type, caching }, { width, height }) {
    if (!whole || type.includes("svg")) return false;
    return caching === "promised" || caching === "unstated" && width * height > LARGE_PIXELS;
  }
  var hasServiceWorker = () => self.origin !== "null" && navigator.serviceWorker?.controller;
  var naturalSize = (image) => ({ width: image.naturalWidth, height: image.naturalHeight });
  var imageOf = ({ type, bytes }, signal2) => loadImage(`data:${type};base64,${bytes.toBase64()}`, signal2);
  function loadImage(url, signal2) {
    signal2.throwIfAborted();
    const image = new Image();
    return new Promise((resolve, reject) => {
      image.addEventListener("load", () => resolve(image));
      image.addEventListener("error", () => resolve(null));
      signal2.addEventListener("abort", () => reject(signal2.reason));
      image.src = url;
    });
  }

  // extension/content/capture/server.js
  var Server = class {
    /** @type {Promise<Size[] | null> | null} */
    #inputSizes = null;
    /** Nothing is read or sent before this. */
    allowed;
    /**
     * @param {Promise<unknown>} allowed
     * @param {AbortSignal} signal
     */
    constructor(allowed, signal2) {
      this.allowed = allowed;
      if (window === top && !document.hidden) this.inputs(signal2).catch(() => {
      });
    }
    /**
     * The model's input sizes, or null while the server cannot be used.
     * @param {AbortSignal} signal
     */
    async inputs(signal2) {
      await this.allowed;
      signal2.throwIfAborted();
      this.#inputSizes ??= askWorker("inputSizes", null).catch(() => null);
      const sizes = await this.#inputSizes;
      if (!sizes) this.#inputSizes = null;
      signal2.throwIfAborted();
      return sizes;
    }
    /**
     * @param {Bytes} file
     * @param {AbortSignal} signal
     */
    async judge(file, signal2) {
      signal2.throwIfAborted();
      const id = uniqueId();
      const withdraw = () => askWorker("withdraw", id).catch(() => {
      });
      signal2.addEventListener("abort", withdraw);
      const verdict = await askWorker("judge", { id, file }).catch(() => NO_SERVER);
      signal2.removeEventListener("abort", withdraw);
      signal2.throwIfAborted();
      if (verdict.outcome === "waiting") this.#inputSizes = null;
      return verdict;
    }
  };

  // extension/content/cover/cover.css
  var cover_default = `/* Covered is the default, and a picture is shown by unsetting --edgeveil-shift for its element.
   Moving the content out of its box leaves layout, alt text and video controls as they are, so it
   looks like a picture that has not loaded yet. Among important rules the earliest layer wins. */
@layer edgeveil {
  :root {
    --edgeveil-shift: 65536px;
  }

  /* Chromium copies the rules of a page's sheets to the clipboard, and takes this for one. So it
     stands down once the worker has added it as a user sheet. */
  @container not style(--edgeveil-sheet: user) {
    /* Chromium crashes on an important revert-rule if the page animates that property. So it gets
       properties that pages do not animate, and the first needs no reverting. */
    @supports (object-view-box: none) {
      :is(img, video, canvas, object, embed, input[type="image" i]) {
        object-view-box: xywh(var(--edgeveil-shift) 0 100% 100%) !important;
      }

      /* A drawing without a size has no view box, and may be named as a photo is. */
      img {
        object-position: 0 var(--edgeveil-shift);
      }

      image {
        --edgeveil-svg: linear-gradient(transparent var(--edgeveil-shift), transparent);
        mask-image: var(--edgeveil-svg, revert-rule) !important;
      }
    }

    @supports not (object-view-box: none) {
      :is(img, video, canvas, object, embed, input[type="image" i]) {
        --edgeveil-position: 0 var(--edgeveil-shift);
        object-position: var(--edgeveil-position, revert-rule) !important;
      }

      image {
        --edgeveil-svg: calc(1 - sign(var(--edgeveil-shift)));
        opacity: var(--edgeveil-svg, revert-rule) !important;
      }
    }
  }
}
`;

  // extension/content/cover/leftovers.js
  function removeLeftovers(root) {
    for (const animation of root.getAnimations()) {
      if (animation.id === ANIMATION_ID) animation.cancel();
    }
    const sheets = root.adoptedStyleSheets;
    for (let index = sheets.length - 1; index >= 0; index--) {
      if (sheets[index].cssRules[0]?.cssText.startsWith("@layer edgeveil")) sheets.splice(index, 1);
    }
  }

  // extension/content/cover/sheets.js
  var Sheets = class {
    /** @type {WeakMap<Root, Map<string, {css: string, sheet: CSSStyleSheet}>>} */
    #adopted = /* @__PURE__ */ new WeakMap();
    /** @type {WeakList<Root>} */
    #roots = new WeakList();
    /** @type {{css: string, home: Document, sheet: CSSStyleSheet} | null} Many roots are alike. */
    #last = null;
    /** @type {WeakSet<CSSStyleSheet>} */
    #made = /* @__PURE__ */ new WeakSet();
    #signal;
    /** @param {AbortSignal} signal Takes them all away. */
    constructor(signal2) {
      this.#signal = signal2;
      signal2.addEventListener("abort", () => {
        for (const root of this.#roots) {
          for (const name of this.#adopted.get(root)?.keys() ?? []) this.#remove(root, name);
        }
      });
    }
    /**
     * @param {Root} root
     * @param {string} name It replaces the root's sheet of this name.
     * @param {string} css
     */
    set(root, name, css) {
      const adopted = this.#adopted.get(root) ?? /* @__PURE__ */ new Map();
      if (this.#signal.aborted || css === (adopted.get(name)?.css ?? "")) return;
      this.#remove(root, name);
      const home = root.ownerDocument ?? /** @type {Document} */
      root;
      if (!css || !home.defaultView) return;
      if (this.#last?.css !== css || this.#last.home !== home) {
        this.#last = { css, home, sheet: new home.defaultView.CSSStyleSheet() };
        this.#last.sheet.replaceSync(css);
        this.#made.add(this.#last.sheet);
      }
      this.#adopted.set(root, adopted.set(name, { css, sheet: this.#last.sheet }));
      this.#roots.add(root);
      this.restore(root);
    }
    /**
     * Pages replace a root's whole list, also with a copy of another's or of an earlier one.
     * @param {Root} root
     */
    restore(root) {
      const wanted = Array.from(this.#adopted.get(root)?.values() ?? [], ({ sheet }) => sheet);
      const list = root.adoptedStyleSheets;
      for (let index = list.length - 1; index >= 0; index--) {
        if (this.#made.has(list[index]) && !wanted.includes(list[index])) list.splice(index, 1);
      }
      for (const sheet of wanted) if (!list.includes(sheet)) list.push(sheet);
    }
    /**
     * @param {Root} root
     * @returns {CSSStyleSheet[]}
     */
    ofThePage(root) {
      return [...root.styleSheets, ...root.adoptedStyleSheets].filter((one) => !this.#made.has(one));
    }
    /**
     * @param {Root} root
     * @param {string} name
     */
    #remove(root, name) {
      const adopted = this.#adopted.get(root);
      const sheet = adopted?.get(name)?.sheet;
      const index = sheet ? root.adoptedStyleSheets.indexOf(sheet) : -1;
      if (index >= 0) root.adoptedStyleSheets.splice(index, 1);
      adopted?.delete(name);
    }
  };

  // extension/content/cover/svg-images.js
  function svgImageCover(sheets) {
    const selectors = /* @__PURE__ */ new WeakMap();
    const shown = new WeakList();
    const outdated = /* @__PURE__ */ new Set();
    function write() {
      for (const root of outdated) {
        const inRoot = [...shown].filter((image) => image.getRootNode() === root);
        const list = [...new Set(inRoot.map((image) => selectors.get(image)))].join();
        sheets.set(
          root,
          "svg",
          list && `@layer edgeveil { ${list} { --edgeveil-svg: initial !important } }`
        );
      }
      outdated.clear();
    }
    return (image, { outcome }) => {
      const address = CSS.escape(
        /** @type {SVGImageElement} */
        image.href.baseVal
      );
      const attribute = image.hasAttribute("href") ? "[href" : ":not([href])[*|href";
      selectors.set(image, `image${attribute}="${address}"]`);
      if (outcome === "passed") shown.add(image);
      else if (!shown.delete(image)) return;
      if (!outdated.size) queueMicrotask(write);
      if (image.isConnected) outdated.add(
        /** @type {Root} */
        image.getRootNode()
      );
    };
  }

  // extension/content/page/printing.js
  var MAX_HOLD_MS = 5e3;
  var DOT = "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=";
  function holdPrintouts(queues, signal2) {
    let deadline = 0;
    let isHolding = false;
    let count = 0;
    function hold() {
      isHolding = performance.now() < deadline && queues.some((queue) => queue.isBusy());
      if (!isHolding) return;
      const link = new Image();
      for (const type of ["load", "error"]) link.addEventListener(type, hold);
      link.src = DOT.replace(";", `;link=${count++};`);
    }
    function hurry(printing) {
      deadline = printing ? performance.now() + MAX_HOLD_MS : 0;
      for (const queue of queues) queue.hurry(printing ? () => isHolding || hold() : null);
    }
    window.addEventListener("beforeprint", () => hurry(true), { signal: signal2 });
    window.addEventListener("afterprint", () => hurry(false), { signal: signal2 });
  }

  // extension/content/page/roots.js
  var HAS_SCRIPT = /* @__PURE__ */ Symbol.for("edgeveil.has-script");
  var FRAMES = "iframe, frame";
  var MANY_CHANGES = 100;
  var Roots = class {
    /** @type {WeakList<Root>} */
    all = new WeakList();
    /** @type {Surface[]} */
    #surfaces = [];
    #selector = "";
    /** @type {WeakSet<Node>} */
    #watched = /* @__PURE__ */ new WeakSet();
    #observer = new MutationObserver((mutations) => this.#onMutations(mutations));
    /** Once a page has roots that can be cloned or parsed, which no hook sees, it is searched. */
    #hasSilentRoots = false;
    #signal;
    /** @type {(root: Root) => void} When a root is found, and when its adopted sheets may change. */
    onSheets = () => {
    };
    /** @type {(element: Element) => void} When the page's script has animated it. */
    onAnimated = () => {
    };
    /** @param {AbortSignal} signal */
    constructor(signal2) {
      this.#signal = signal2;
      Reflect.set(document, HAS_SCRIPT, true);
      signal2.addEventListener("abort", () => this.#observer.disconnect());
    }
    /** @param {Surface[]} surfaces */
    start(surfaces) {
      this.#surfaces = [...surfaces, { selector: FRAMES, found: (one) => this.#enterFrame(one) }];
      this.#selector = this.#surfaces.map(({ selector }) => selector).join();
      this.#watch(document);
      this.#searchForRoots(document);
    }
    /**
     * Two frames' scripts must not both look after one element.
     * @param {Node} node
     */
    #isOurs(node) {
      const home = node.ownerDocument ?? /** @type {Document} */
      node;
      if (home === document) return true;
      return home.defaultView !== null && !Reflect.get(home, HAS_SCRIPT);
    }
    /** @param {Root} root */
    #watch(root) {
      if (this.#watched.has(root) || !this.#isOurs(root)) return;
      this.#watched.add(root);
      this.all.add(root);
      const attributeFilter = ["style", "background", "type"];
      this.#observer.observe(root, { subtree: true, childList: true, attributeFilter });
      root.addEventListener(ANNOUNCED, this, true);
      this.onSheets(root);
      this.#find(root);
    }
    /** @param {MutationRecord[]} mutations */
    #onMutations(mutations) {
      const added = /* @__PURE__ */ new Set();
      const changed = /* @__PURE__ */ new Set();
      const parsing = document.readyState === "loading";
      const many = mutations.length > MANY_CHANGES && !parsing && !this.#hasSilentRoots;
      const parents = /* @__PURE__ */ new Set();
      let last;
      for (const mutation of mutations) {
        const { target } = mutation;
        if (last?.contains(target) && !mutation.attributeName) continue;
        if (mutation.attributeName) changed.add(
          /** @type {Element} */
          target
        );
        else if (parents.add(target) && !many) {
          for (const node of mutation.addedNodes) {
            if (node.nodeType !== Node.ELEMENT_NODE) continue;
            last = /** @type {Element} */
            node;
            added.add(last);
          }
        }
      }
      for (const parent of parents) {
        if (parent.nodeType === Node.DOCUMENT_NODE) parent.addEventListener(ANNOUNCED, this, true);
      }
      for (const [root, holder] of many ? holdersOf(parents) : []) {
        if (this.#watched.has(root)) added.add(holder);
      }
      for (const top2 of added) {
        if (added.has(
          /** @type {Element} */
          top2.parentNode
        ) || !this.#isOurs(top2)) continue;
        this.#find(top2);
        const isHooked = (top2.ownerDocument ?? top2) === document;
        if (parsing || this.#hasSilentRoots || !isHooked) this.#searchForRoots(top2);
      }
      for (const element of changed) if (element.matches(this.#selector)) this.#found(element);
      if (parsing) this.#checkOpenElements();
    }
    /** @param {Element | Root} top */
    #find(top2) {
      if ("matches" in top2 && top2.matches(this.#selector)) this.#found(top2);
      if (!top2.firstElementChild) return;
      for (const element of top2.querySelectorAll(this.#selector)) this.#found(element);
    }
    /** @param {Element} element */
    #found(element) {
      for (const surface of this.#surfaces) {
        if (element.matches(surface.selector)) surface.found(element);
      }
    }
    /** @param {Element} frame */
    #enterFrame(frame) {
      frame.addEventListener("load", this);
      const inner = (
        /** @type {HTMLIFrameElement} */
        frame.contentDocument
      );
      if (!inner || this.#watched.has(inner) || !this.#isOurs(inner)) return;
      this.#watch(inner);
      this.#searchForRoots(inner);
    }
    /**
     * The parser attaches shadow roots without a mutation or a hook, so these must be asked for.
     * @param {Element | Root | DocumentFragment} top
     */
    #searchForRoots(top2) {
      const walker = document.createTreeWalker(top2, NodeFilter.SHOW_ELEMENT);
      let node = top2.nodeType === Node.ELEMENT_NODE ? top2 : walker.nextNode();
      for (; node; node = walker.nextNode()) this.#enter(
        /** @type {Element} */
        node
      );
    }
    /** @param {Element} element */
    #enter(element) {
      if (element.localName === "template") {
        const { content } = (
          /** @type {HTMLTemplateElement} */
          element
        );
        if (content) this.#searchForRoots(content);
      }
      const root = anyRootOf(element);
      if (!root || this.#watched.has(root)) return;
      this.#hasSilentRoots ||= root.clonable;
      this.#watch(root);
      this.#searchForRoots(root);
    }
    /** A host's root may come in a later piece of the page than the host, with no other change. */
    #checkOpenElements() {
      if (this.#frame) return;
      let open = this.#lastElements();
      const check = () => {
        const now = this.#lastElements();
        for (const element of [...open, ...now]) this.#enter(element);
        open = now;
        const goOn = document.readyState === "loading" && !this.#signal.aborted;
        this.#frame = goOn ? requestAnimationFrame(check) : 0;
      };
      this.#frame = requestAnimationFrame(check);
      const searchAll = () => this.#searchForRoots(document);
      document.addEventListener("DOMContentLoaded", searchAll, { signal: this.#signal });
    }
    #frame = 0;
    #lastElements() {
      const elements = [];
      for (let last = document.lastElementChild; last; last = last.lastElementChild) {
        elements.push(last);
      }
      return elements;
    }
    /** @param {Event} event */
    handleEvent(event) {
      if (this.#signal.aborted) return;
      const { relatedTarget, target, detail } = (
        /** @type {FocusEvent} */
        event
      );
      const element = (
        /** @type {Element} */
        relatedTarget ?? target
      );
      if (event.type === "load") return this.#enterFrame(element);
      if (detail === NEWS.animation) return this.onAnimated(element);
      if (detail === NEWS.parsed) {
        this.#hasSilentRoots = true;
        for (const root2 of [...this.all]) this.#searchForRoots(root2);
        return;
      }
      const root = element === /** @type {Node} */
      document ? document : anyRootOf(element);
      if (!root) return;
      if (this.#watched.has(root)) return this.onSheets(root);
      this.#watch(root);
      if (this.#hasSilentRoots) this.#searchForRoots(root);
    }
  };
  function holdersOf(nodes) {
    const holders = /* @__PURE__ */ new Map();
    for (const node of nodes) {
      const root = node.getRootNode();
      let holder = holders.get(root) ?? node;
      while (!holder.contains(node)) holder = holder.parentNode ?? root;
      holders.set(
        root,
        /** @type {Element | Root} */
        holder
      );
    }
    return holders;
  }
  var POSSIBLE_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
  function anyRootOf(element) {
    if (IN_FIREFOX) return element.openOrClosedShadowRoot;
    if (element.shadowRoot) return element.shadowRoot;
    if (!POSSIBLE_HOSTS.test(element.localName)) return null;
    if (element.namespaceURI !== "http://www.w3.org/1999/xhtml") return null;
    return chrome.dom.openOrClosedShadowRoot(
      /** @type {HTMLElement} */
      element
    );
  }

  // extension/content/schedule/queue.js
  var AT_ONCE = { onScreen: 32, near: 3, far: 2 };
  var RETRY_MS = 1500;
  var UNREADABLE_TRIES = 4;
  var Queue = class {
    /** @type {WeakList<Element>} All that have a verdict. */
    elements = new WeakList();
    /** @type {WeakMap<Element, Task>} An element's newest task: an older one's answer is dropped. */
    #tasks = /* @__PURE__ */ new WeakMap();
    /** @type {WeakMap<Element, Verdict>} */
    #verdicts = /* @__PURE__ */ new WeakMap();
    /** @type {WeakMap<Element, number>} */
    #changes = /* @__PURE__ */ new WeakMap();
    /** @type {WeakSet<Element>} */
    #revealed = /* @__PURE__ */ new WeakSet();
    /** @type {WeakSet<Element>} */
    #near = /* @__PURE__ */ new WeakSet();
    /** @type {WeakSet<Element>} */
    #onScreen = /* @__PURE__ */ new WeakSet();
    /** @type {Set<Element>} */
    #due = /* @__PURE__ */ new Set();
    /** @type {WeakList<Element>} */
    #far = new WeakList();
    /** @type {Set<Element>} */
    #running = /* @__PURE__ */ new Set();
    #observers = [
      this.#observer(this.#near, { rootMargin: "100%", scrollMargin: "100%" }),
      this.#observer(this.#onScreen, {})
    ];
    #isAdvancing = false;
    #idleCallback = 0;
    /** @type {(() => void) | null} */
    #onHurried = null;
    #show;
    #signal;
    /**
     * @param {(element: Element, verdict: Verdict) => void} show
     * @param {AbortSignal} signal
     */
    constructor(show, signal2) {
      this.#show = show;
      this.#signal = signal2;
      document.addEventListener("visibilitychange", () => this.#advance(), { signal: signal2 });
      signal2.addEventListener("abort", () => {
        for (const observer of this.#observers) observer.disconnect();
        for (const element of this.#running) this.#tasks.get(element)?.running?.abort();
      });
    }
    /**
     * The element's picture is changing: cover it now, and drop any verdict that is on its way.
     * @param {Element} element
     * @param {Verdict} [verdict] If the new picture's is known.
     */
    cover(element, verdict = PENDING) {
      this.#replace(element, null);
      this.#revealed.delete(element);
      this.#changes.set(element, this.changesOf(element) + 1);
      this.set(element, verdict);
      if (verdict === PENDING) this.#observe(element);
    }
    /**
     * Judge the element. Meanwhile it looks as it does.
     * @param {Element} element
     * @param {Task["kind"]} kind
     * @param {Job} job
     */
    add(element, kind, job) {
      this.#observe(element);
      this.#replace(element, { job, kind, tries: 0 });
    }
    /**
     * Keep a job that need not be run until `judgeAgain`.
     * @param {Element} element
     * @param {Task["kind"]} kind
     * @param {Job} job
     */
    keep(element, kind, job) {
      this.#replace(element, { job, kind, tries: 0, done: true });
    }
    judgeAgain() {
      for (const element of this.elements) {
        const task = this.#tasks.get(element);
        if (task) this.add(element, task.kind, task.job);
      }
    }
    /**
     * @param {Element} element
     * @param {Verdict} verdict
     */
    set(element, verdict) {
      if (this.#signal.aborted) return;
      this.#verdicts.set(element, verdict);
      this.elements.add(element);
      this.#show(element, this.#revealed.has(element) ? PASSED : verdict);
    }
    /**
     * It lasts until the element's picture changes.
     * @param {Element} element
     * @param {boolean} revealed
     */
    reveal(element, revealed) {
      if (revealed) this.#revealed.add(element);
      else this.#revealed.delete(element);
      this.set(element, this.verdictOf(element) ?? PENDING);
    }
    /** @param {Element} element */
    isRevealed(element) {
      return this.#revealed.has(element);
    }
    /** @param {Element} element */
    isShown(element) {
      return this.isRevealed(element) || this.verdictOf(element)?.outcome === "passed";
    }
    /** @param {Element} element */
    verdictOf(element) {
      return this.#verdicts.get(element);
    }
    /**
     * How often its picture has been replaced.
     * @param {Element} element
     */
    changesOf(element) {
      return this.#changes.get(element) ?? 0;
    }
    /** @param {Element} element */
    isVisible(element) {
      const floating = element.localName === "video" && isPictureInPicture(element);
      return floating || this.#onScreen.has(element) && !document.hidden;
    }
    /**
     * Run the element's job, if it has one that is neither running nor done.
     * @param {Element} element
     */
    retry(element) {
      const task = this.#waitingTask(element);
      if (!task) return;
      if (this.#near.has(element) || this.isVisible(element)) this.#due.add(element);
      else if (task.kind !== "moving") this.#far.add(element);
      this.#onHurried?.();
      if (this.#isAdvancing) return;
      this.#isAdvancing = true;
      queueMicrotask(() => this.#advance());
    }
    /**
     * A moving picture has come to rest, and may be judged in idle time though it is out of sight.
     * @param {Element} element
     */
    rest(element) {
      if (!this.#waitingTask(element)) return;
      this.#far.add(element);
      this.#advance();
    }
    /**
     * For a printout, far pictures do not wait for idle time.
     * @param {(() => void) | null} onWork Called whenever there is more. Null ends the hurry.
     */
    hurry(onWork) {
      this.#onHurried = onWork;
      this.#advance();
      onWork?.();
    }
    isBusy() {
      return this.#running.size + this.#due.size + this.#far.size > 0;
    }
    /** @param {Element} element */
    #waitingTask(element) {
      const task = this.#tasks.get(element);
      return task && !task.running && !task.done ? task : null;
    }
    /**
     * @param {Element} element
     * @param {Task | null} task
     */
    #replace(element, task) {
      this.#tasks.get(element)?.running?.abort();
      if (task) this.#tasks.set(element, task);
      else this.#tasks.delete(element);
      this.retry(element);
    }
    /**
     * @param {WeakSet<Element>} inside
     * @param {IntersectionObserverInit} options
     */
    #observer(inside, options) {
      return new IntersectionObserver((entries) => {
        for (const { target, isIntersecting } of entries) {
          if (isIntersecting) {
            inside.add(target);
            if (this.#waitingTask(target)) this.#due.add(target);
          } else if (inside.delete(target) && inside === this.#near) {
            this.#tasks.get(target)?.running?.abort();
          }
        }
        if (this.#due.size) setTimeout(() => this.#advance());
      }, options);
    }
    /** @param {Element} element */
    #observe(element) {
      for (const observer of this.#observers) observer.observe(element);
    }
    #advance() {
      this.#isAdvancing = false;
      if (this.#signal.aborted) return;
      for (const visibleOnly of [true, false]) {
        for (const element of this.#due) {
          if (this.#running.size >= (visibleOnly ? AT_ONCE.onScreen : AT_ONCE.near)) return;
          const visible = this.isVisible(element);
          if (!visible && (visibleOnly || document.hidden)) continue;
          this.#due.delete(element);
          const kind = this.#waitingTask(element)?.kind;
          if (kind && (visible || kind !== "moving" && this.#near.has(element))) this.#run(element);
          else if (kind && kind !== "moving") this.#far.add(element);
        }
      }
      if (this.#onHurried) this.#advanceFar(AT_ONCE.onScreen);
      if (!this.#far.size || this.#running.size >= AT_ONCE.far || document.hidden) return;
      this.#idleCallback ||= requestIdleCallback(
        () => {
          this.#idleCallback = 0;
          this.#advanceFar(AT_ONCE.far);
        },
        { timeout: 1e3 }
      );
    }
    /** @param {number} places */
    #advanceFar(places) {
      if (this.#signal.aborted || document.hidden) return;
      for (const element of this.#far) {
        if (this.#running.size >= places) return;
        this.#far.delete(element);
        const kind = element.isConnected && this.#waitingTask(element)?.kind;
        if (kind === "loaded" || kind && isRendered(element)) this.#run(element);
      }
    }
    /** @param {Element} element */
    async #run(element) {
      const task = (
        /** @type {Task} */
        this.#tasks.get(element)
      );
      task.running = new AbortController();
      const { signal: signal2 } = task.running;
      this.#running.add(element);
      const verdict = await task.job(signal2).catch(() => NO_SERVER);
      task.running = void 0;
      const current = this.#tasks.get(element);
      if (!current?.running) this.#running.delete(element);
      if (current === task && signal2.aborted) this.retry(element);
      else if (current === task) this.#finish(element, task, verdict);
      this.#advance();
    }
    /**
     * @param {Element} element
     * @param {Task} task
     * @param {Verdict} verdict
     */
    #finish(element, task, verdict) {
      const mayMend = verdict.reason === "unreadable" && ++task.tries < UNREADABLE_TRIES;
      if (verdict.outcome === "waiting" || mayMend) {
        const delay = RETRY_MS * (mayMend ? 4 ** (task.tries - 1) : 1);
        setTimeout(() => this.retry(element), this.#near.has(element) ? delay : 10 * delay);
      }
      task.done = isDecided(verdict);
      if (task.done && task.kind !== "moving") {
        for (const observer of this.#observers) observer.unobserve(element);
        this.#near.delete(element);
        this.#onScreen.delete(element);
      }
      this.set(element, verdict);
    }
  };
  function isRendered(element) {
    flushLayout();
    if (element.matches(":is(defs, pattern, symbol, marker, mask) image")) return true;
    const boxless = getComputedStyle(element).display === "contents";
    return (boxless ? element.parentElement : element)?.checkVisibility({
      contentVisibilityAuto: true
    });
  }
  function isPictureInPicture(video) {
    return (
      /** @type {Root} */
      video.getRootNode().pictureInPictureElement === video
    );
  }

  // extension/content/boxes.js
  var wholeOf = ({ width, height }) => ({ x: 0, y: 0, width, height });
  function intersection(a, b) {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const width = Math.min(a.x + a.width, b.x + b.width) - x;
    return { x, y, width, height: Math.min(a.y + a.height, b.y + b.height) - y };
  }

  // extension/content/schedule/sampler.js
  var Sampler = class _Sampler {
    static #INTERVAL_MS = 250;
    /** With no newer verdict than this, what is on the screen is no longer "between two samples". */
    static #STALE_MS = 1200;
    /** How long after a flagged frame a picture that is still moving stays covered. */
    static #HOLD_MS = 1500;
    #element;
    #queue;
    #judge;
    #busy = false;
    #changed = false;
    #timer = 0;
    /** @type {{verdict: Verdict, at: number} | null} */
    #flagged = null;
    /**
     * @param {Element} element
     * @param {import("./queue.js").Queue} queue
     * @param {Job} judge Judges what the element shows at that moment.
     */
    constructor(element, queue, judge) {
      this.#element = element;
      this.#queue = queue;
      this.#judge = judge;
    }
    /** It shows something else altogether, and is covered until that has been judged. */
    cut() {
      this.#queue.cover(this.#element);
      this.#request();
    }
    /** It is the same film at another time, and is covered until that has been judged. */
    jump() {
      this.#withhold();
      this.#request();
    }
    /** It has moved on by some frames. */
    moved() {
      this.#changed = true;
      if (!this.#queue.isVisible(this.#element)) this.#withhold();
      if (!this.#busy) this.#request();
    }
    #withhold() {
      const shown = this.#queue.verdictOf(this.#element)?.outcome === "passed";
      if (shown) this.#queue.set(this.#element, PENDING);
    }
    #request() {
      clearTimeout(this.#timer);
      this.#busy = true;
      this.#timer = setTimeout(() => this.#withhold(), _Sampler.#STALE_MS);
      this.#queue.add(this.#element, "moving", (signal2) => this.#sample(signal2));
    }
    /** @param {AbortSignal} signal */
    async #sample(signal2) {
      const at = performance.now();
      this.#changed = false;
      const verdict = await this.#judge(signal2).catch(() => NO_SERVER);
      signal2.throwIfAborted();
      if (verdict.outcome === "flagged") this.#flagged = { verdict, at };
      const held = verdict.outcome === "passed" && at < (this.#flagged?.at ?? -1e9) + _Sampler.#HOLD_MS;
      const pause = verdict.outcome === "unreadable" || verdict.reason === "server" ? 4 : 1;
      clearTimeout(this.#timer);
      this.#busy = true;
      this.#timer = setTimeout(
        () => {
          this.#busy = false;
          if (this.#changed || held) this.#request();
        },
        at + pause * _Sampler.#INTERVAL_MS - performance.now()
      );
      return held && this.#flagged ? this.#flagged.verdict : verdict;
    }
  };

  // extension/content/surfaces/canvases.js
  var STILL_MS = 400;
  var MAX_CUTS = 30;
  var MAX_PARTS = { still: 48, moving: 3 };
  var MIN_PART_PX = 40;
  var MAX_RESTS = 3;
  function canvasSurface({ queue, pictures, server, cover, signal: signal2 }) {
    const drawings = /* @__PURE__ */ new WeakMap();
    async function judgeNow(canvas, drawing, signal3) {
      if (cover.isIcon(canvas)) return ABSENT;
      const unannounced = factsOf(canvas).inWorker || canvas.ownerDocument !== document;
      if (unannounced) drawing.sampler.moved();
      if (isIconSize(canvas) || !canvas.width || !canvas.height) return unannounced ? ABSENT : PASSED;
      const inputs = await server.inputs(signal3);
      if (!inputs) return NO_SERVER;
      let snapshot;
      do
        snapshot = await drawing.snapshot;
      while (snapshot && !snapshot.width);
      const source = snapshot ?? canvas;
      const whole = bmpOf(source, source, inputs);
      if (!whole) return judgeByFiles(canvas, signal3);
      if (isBlank(whole)) {
        const mayBeWiped = unannounced || drawing.snapshot && drawing.drawnAt[1] < 0;
        const known = queue.verdictOf(canvas);
        return mayBeWiped ? isDecided(known) && known || ABSENT : PASSED;
      }
      const moving = queue.isShown(canvas) && drawing.drawnAt[0] > performance.now() - STILL_MS;
      const boxes = partsOf(canvas).slice(0, MAX_PARTS[moving ? "moving" : "still"]);
      const parts = boxes.map((box) => bmpOf(source, source, inputs, box));
      const all = [whole, ...parts.flatMap((part) => part && !isBlank(part) ? [part] : [])];
      return worstOf(await Promise.all(all.map((one) => server.judge(one, signal3))));
    }
    async function judgeByFiles(canvas, signal3) {
      if (canvas.ownerDocument !== document) return PROTECTED;
      const verdicts = factsOf(canvas, true).placed.map(async ({ address, crop }) => {
        if (!address) return PROTECTED;
        const finding = await pictures.address(address, { element: canvas, signal: signal3, crop });
        return finding === ABSENT ? PROTECTED : finding;
      });
      return worstOf(await Promise.all(verdicts)) ?? PASSED;
    }
    function takeSnapshot(canvas, drawing) {
      if (drawing.drawnAt[1] < 0) drawing.onGpu = factsOf(canvas).onGpu;
      if (!drawing.onGpu) return;
      drawing.snapshot?.then((bitmap) => bitmap?.close());
      drawing.snapshot = createImageBitmap(canvas).catch(() => null);
    }
    function awaitRest(canvas, drawing) {
      if (queue.isVisible(canvas) || drawing.rests >= MAX_RESTS) return;
      clearTimeout(drawing.restTimer);
      drawing.restTimer = setTimeout(() => {
        drawing.rests += 1;
        queue.rest(canvas);
      }, STILL_MS);
    }
    function onDrawn(event) {
      const canvas = (
        /** @type {HTMLCanvasElement} */
        event.target
      );
      const { detail } = (
        /** @type {CustomEvent<"again" | "new" | "new-photo">} */
        event
      );
      const drawing = drawings.get(canvas);
      if (!drawing || signal2.aborted) return;
      takeSnapshot(canvas, drawing);
      awaitRest(canvas, drawing);
      const now = performance.now();
      const [beforeLast] = detail === "new-photo" ? drawing.newPhotoAt : drawing.drawnAt;
      drawing.drawnAt = [drawing.drawnAt[1], now];
      if (detail === "new-photo") drawing.newPhotoAt = [drawing.newPhotoAt[1], now];
      if (isDecided(queue.verdictOf(canvas))) drawing.cuts = 0;
      const unfinished = drawing.cuts > 0 && drawing.cuts < MAX_CUTS;
      if (detail !== "again" && (unfinished || beforeLast <= now - STILL_MS)) {
        drawing.cuts += 1;
        drawing.sampler.cut();
      } else drawing.sampler.moved();
    }
    return {
      selector: "canvas",
      found(element) {
        const canvas = (
          /** @type {HTMLCanvasElement} */
          element
        );
        if (drawings.has(canvas)) return;
        const drawing = {
          sampler: new Sampler(canvas, queue, (signal3) => judgeNow(canvas, drawing, signal3)),
          drawnAt: [-Infinity, -Infinity],
          newPhotoAt: [-Infinity, -Infinity],
          cuts: 1,
          rests: 0
        };
        drawings.set(canvas, drawing);
        canvas.addEventListener(CANVAS_DRAWN, onDrawn);
        takeSnapshot(canvas, drawing);
        awaitRest(canvas, drawing);
        drawing.sampler.cut();
      }
    };
  }
  function factsOf(canvas, withAddresses = false) {
    let facts = { onGpu: false, inWorker: false, placed: [] };
    const listener = (event) => {
      facts = JSON.parse(
        /** @type {CustomEvent<string>} */
        event.detail
      );
    };
    canvas.addEventListener(CANVAS_ANSWER, listener);
    canvas.dispatchEvent(new UIEvent(CANVAS_QUESTION, { detail: Number(withAddresses) }));
    canvas.removeEventListener(CANVAS_ANSWER, listener);
    return facts;
  }
  function partsOf(canvas) {
    const area = ({ width, height }) => width * height;
    const boxes = factsOf(canvas).placed.map(({ box }) => intersection(box, wholeOf(canvas)));
    return boxes.filter(
      (box) => Math.min(box.width, box.height) >= MIN_PART_PX && area(box) < 0.8 * area(canvas)
    ).sort((a, b) => area(b) - area(a));
  }

  // extension/content/cover/backgrounds.js
  function waysToCover(element, { paints, pseudo, bare }, filled) {
    const fill = fillFor2(element, filled);
    const rest = {};
    if (paints.borderImageSource) rest.borderImageSlice = "0";
    if (paints.listStyleImage) rest.listStyleImage = "none";
    if (paints.content && !pseudo) Object.assign(rest, OUT_OF_BOX);
    if (paints.content && pseudo) rest.filter = filled ? "contrast(0) blur(24px)" : "opacity(0)";
    const clip = rest.filter ? { clipPath: "inset(0)" } : {};
    const first = { ...rest, .../** @type {Style} */
    clip };
    if (!paints.backgroundImage) return [{ style: first, expected: rest }, BLANK];
    const shrunk = { backgroundSize: "0px 0px", backgroundRepeat: "no-repeat" };
    Object.assign(shrunk, filled ? { backgroundColor: fill } : bare);
    const outside = !pseudo && element.matches(":root, body") ? `, ${fill} 0 0 0 9999px` : "";
    return [
      {
        style: { ...first, ...shrunk },
        expected: { ...rest, backgroundSize: shrunk.backgroundSize }
      },
      {
        style: { ...first, boxShadow: `${fill} 0 0 0 9999px inset${outside}` },
        expected: { ...rest, boxShadow: fill }
      },
      BLANK
    ];
  }
  var GREY = "rgb(118, 118, 118)";
  function fillFor2(element, worthChoosing) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const fills = /* @__PURE__ */ new Set();
    for (let seen = 0; worthChoosing && seen < 200 && walker.nextNode(); seen++) {
      const { textContent, parentElement } = walker.currentNode;
      if (!textContent?.trim() || !parentElement?.checkVisibility()) continue;
      const { color } = getComputedStyle(parentElement);
      const [first, second, third] = (color.match(/[\d.]+/g) ?? []).map(Number);
      const lightness = color.startsWith("rgb") ? (0.3 * first + 0.6 * second + 0.1 * third) / 255 : first / (color.startsWith("l") ? 100 : 1);
      fills.add(lightness > 0.55 ? "rgb(51, 51, 51)" : "rgb(221, 221, 221)");
    }
    return fills.size === 1 ? String([...fills][0]) : GREY;
  }

  // extension/content/surfaces/css/values.js
  var URL_TOKEN = /url\(\s*(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^']*)'|([^)\s]*))\s*\)/gi;
  var OPTION = /(url\("[^"\\]*(?:\\.[^"\\]*)*"\)|"[^"]*")(?:\s+type\([^)]*\))?\s*([\d.]+(?=x|dppx))?(?:x|dppx)?(?:\s+type\([^)]*\))?/g;
  var IMAGE_SET = /image-set\(((?:"[^"\\]*(?:\\.[^"\\]*)*"|\([^()"]*(?:"[^"]*")?\)|[^()"])*)\)/g;
  function addressesIn(value, base) {
    const tokens = value.replace(IMAGE_SET, (_, options) => chosenAmong(options)).matchAll(URL_TOKEN);
    return [...tokens].flatMap(([, quoted, singly, bare]) => {
      const url = unescaped(quoted ?? singly ?? bare);
      if (!url || url.startsWith("#") || url.length < 1e3 && /^data:image\/svg/i.test(url))
        return [];
      return url.startsWith("data:") ? url : URL.parse(url, base)?.href ?? [];
    });
  }
  function chosenAmong(options) {
    const all = Array.from(options.matchAll(OPTION), ([, file, density = "1"]) => ({
      file: file.startsWith("url") ? file : `url(${file})`,
      density: Number(density)
    })).sort((a, b) => a.density - b.density);
    return (all.find(({ density }) => density >= devicePixelRatio) ?? all.at(-1))?.file ?? "";
  }
  var unescaped = (text2) => text2.replace(
    /\\(?:([0-9a-f]{1,6}) ?|(.))/gi,
    (_, hex, plain) => hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : plain
  );
  function splitList(list) {
    const items = [""];
    let depth = 0;
    for (const [token] of list.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\\.|[^"\\,()[\]]+|./gs)) {
      if (token === "(" || token === "[") depth += 1;
      if (token === ")" || token === "]") depth -= 1;
      if (token === "," && !depth) items.push("");
      else items[items.length - 1] += token;
    }
    return items.map((item) => item.trim());
  }

  // extension/content/surfaces/css/parts.js
  var PROPERTIES = (
    /** @type {const} */
    [
      "backgroundImage",
      "borderImageSource",
      "content",
      "listStyleImage"
    ]
  );
  var MIN_CELL_PX = 40;
  function signatureOf(element, pseudo) {
    const style = getComputedStyle(element, pseudo);
    const values = PROPERTIES.map((name) => style[name]).join();
    if (!values.includes("url(")) return style.animationName;
    const place = style.animationName === "none" ? style.backgroundPosition : style.animationName;
    return [values, place, element.getAttribute("class")].join();
  }
  function partOf(element, pseudo, animationUrls) {
    const style = getComputedStyle(element, pseudo);
    if (/before|after/.test(pseudo) && /^(none|normal|)$/.test(style.content)) return null;
    const named = PROPERTIES.map((name) => addressesIn(style[name], element.baseURI));
    const coming = comingPictures(element, pseudo, style, animationUrls);
    const urls = [.../* @__PURE__ */ new Set([...named.flat(), ...coming])];
    if (!urls.length) return null;
    const paints = Object.fromEntries(
      PROPERTIES.map((name, index) => [name, named[index].length > 0])
    );
    paints.backgroundImage ||= coming.length > 0;
    const box = boxOf(element, pseudo, style);
    const boxed = !element.matches(":root, body") && !named.slice(1).flat().length;
    const icon = boxed && box.width + box.height > 0 && isIconSize(box);
    const still = boxed && style.animationName === "none" && !coming.length;
    const layers = still && Math.min(box.width, box.height) >= MIN_CELL_PX ? layersOf(style, box) : [];
    const bare = coming.length ? null : withoutPictures(style);
    return { pseudo, urls, paints: (
      /** @type {Part["paints"]} */
      paints
    ), layers, icon, bare };
  }
  function withoutPictures({ backgroundImage, backgroundSize, backgroundRepeat }) {
    if (!backgroundImage.includes("gradient(")) return null;
    const images = splitList(backgroundImage);
    const forEach = (list, hiding) => {
      const own = splitList(list);
      return images.map((one, at) => one.includes("url(") ? hiding : own[at % own.length]).join(", ");
    };
    return {
      backgroundSize: forEach(backgroundSize, "0px 0px"),
      backgroundRepeat: forEach(backgroundRepeat, "no-repeat")
    };
  }
  function comingPictures(element, pseudo, style, animationUrls) {
    const named = splitList(style.animationName).flatMap((name) => animationUrls.get(name) ?? []);
    const others = element.getAnimations({ subtree: pseudo !== "" }).flatMap((animation) => {
      const effect = (
        /** @type {KeyframeEffect} */
        animation.effect
      );
      const own = effect.target === element && (effect.pseudoElement ?? "") === pseudo;
      if (!own || "animationName" in animation || animation.id === ANIMATION_ID) return [];
      const values = effect.getKeyframes().map((frame) => frame.backgroundImage ?? frame.background);
      return addressesIn(values.join(), element.baseURI);
    });
    return [...named, ...others];
  }
  function boxOf(element, pseudo, style) {
    if (pseudo) {
      return { width: Number.parseFloat(style.width), height: Number.parseFloat(style.height) };
    }
    const laidOut = laidOutSize(element);
    if (!isIconSize(laidOut)) return laidOut;
    const { width, height } = element.getBoundingClientRect();
    return { width: Math.max(width, laidOut.width), height: Math.max(height, laidOut.height) };
  }
  function laidOutSize(element) {
    const { offsetWidth, offsetHeight, clientWidth, clientHeight } = (
      /** @type {HTMLElement} */
      element
    );
    return { width: offsetWidth ?? clientWidth, height: offsetHeight ?? clientHeight };
  }
  function layersOf(style, box) {
    const lists = [style.backgroundSize, style.backgroundPosition, style.backgroundRepeat].map(
      splitList
    );
    return splitList(style.backgroundImage).flatMap((image, index) => {
      const [size, position, repeat] = lists.map((list) => list[index % list.length]);
      const [url] = addressesIn(image, document.baseURI);
      if (!url || /cover|contain/.test(size)) return [];
      return { url, size, position, repeats: repeat !== "no-repeat", box };
    });
  }
  function cellOf({ size, position, repeats, box }, natural) {
    const [across = "auto", down = "auto"] = wordsIn(size);
    const scaleX = across === "auto" ? null : lengthOf(across, box.width) / natural.width;
    const scaleY = down === "auto" ? null : lengthOf(down, box.height) / natural.height;
    const [x, y] = (
      /** @type {const} */
      ["width", "height"].map((side, axis) => {
        const scale = (axis ? scaleY ?? scaleX : scaleX ?? scaleY) ?? 1;
        const offset = lengthOf(wordsIn(position)[axis] ?? "0", box[side] - natural[side] * scale);
        const start = -offset / scale;
        const wrapped = (start % natural[side] + natural[side]) % natural[side];
        const length = box[side] / scale;
        if (repeats && length >= natural[side]) return { start: 0, length };
        return { start: Math.round(repeats ? wrapped : start), length: Math.round(length) };
      })
    );
    const shown = { x: x.start, y: y.start, width: x.length, height: y.length };
    const cell = intersection(shown, wholeOf(natural));
    const isPart = cell.width * cell.height <= natural.width * natural.height / 2;
    return isPart && cell.width > 0 && cell.height > 0 && !isIconSize(cell) ? cell : null;
  }
  var wordsIn = (value) => value.match(/calc\([^)]*\)|\S+/g) ?? [];
  function lengthOf(value, whole) {
    const terms = value.replaceAll(" ", "").matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%?)/g);
    return terms.reduce(
      (sum, [, number, percent]) => sum + Number(number) * (percent ? whole / 100 : 1),
      0
    );
  }

  // extension/content/surfaces/css/subjects.js
  var PSEUDO = /^((?:"[^"]*"|\\.|[^"\\])*?)(::(?:part|slotted)\(.*?\)+[^:]*(?::[^:]+)*)?(::.*)?$/s;
  var parsed = /* @__PURE__ */ new Map();
  function parseSelector(selector) {
    let parts = parsed.get(selector);
    if (!parts) {
      const [, start = "*", reach = "", pseudo = ""] = selector.match(PSEUDO) ?? [];
      const query = /(^|[\s>+~])$/.test(start) ? `${start}*` : start;
      parts = { query, reach, pseudo };
      parsed.set(selector, parts);
    }
    return parts;
  }
  function subjectsOf(selector, root, scopes = [root]) {
    const { query, reach } = parseSelector(selector);
    const host = "host" in root ? [root.host] : [];
    if (reach.startsWith("::slotted")) return host.flatMap(({ children }) => [...children]);
    const found = query.includes(":host") && !/[\s>+~]/.test(query.replace(/\(.*\)/, "")) ? host : [];
    try {
      for (
        const scope of
        /** @type {(Element | Root)[]} */
        scopes
      ) {
        if (scope !== root && scope.getRootNode() !== root) continue;
        if ("matches" in scope && scope.matches(query)) found.push(scope);
        for (const element of scope.querySelectorAll(query)) found.push(element);
      }
    } catch {
    }
    return reach ? found.flatMap(partsIn) : found;
  }
  function partsIn(host) {
    const inner = [...anyRootOf(host)?.querySelectorAll("[part], [exportparts]") ?? []];
    return inner.flatMap((one) => one.hasAttribute("exportparts") ? [one, ...partsIn(one)] : one);
  }

  // extension/content/surfaces/css/backgrounds.js
  var Backgrounds = class {
    /** @type {WeakMap<Element, Painted>} */
    #painted = /* @__PURE__ */ new WeakMap();
    #sizes = new ResizeObserver((entries) => {
      const elements = entries.map(({ target }) => target);
      this.inspect(elements.filter((one) => one.isConnected && this.#sizeMatters(one)));
    });
    /** @type {WeakList<Element>} Read while a rule of ours hid which cell they show. */
    #misread = new WeakList();
    /** A rule overrides their inline picture, as lazy loaders arrange. */
    #overridden;
    #parts;
    #reader;
    /** A verdict has come. */
    onDecided = () => {
    };
    /**
     * @param {import("../../filter.js").Parts} parts
     * @param {import("./rules.js").RuleReader} reader
     */
    constructor(parts, reader) {
      this.#parts = parts;
      this.#reader = reader;
      this.#overridden = new WatchedElements(
        (elements) => this.visit(elements.map((element) => ({ element, pseudo: "" }))),
        parts.signal
      );
      this.queue = new Queue((element, verdict) => {
        this.#cover(element, verdict);
        parts.onVerdict(verdict);
      }, parts.signal);
      parts.signal.addEventListener("abort", () => this.#sizes.disconnect());
      parts.guard.onRestyled = (elements) => this.visit(
        elements.flatMap(
          (element) => Array.from(this.#painted.get(element)?.signatures.keys() ?? [], (pseudo) => ({
            element,
            pseudo
          }))
        )
      );
    }
    /**
     * Whether the element's CSS names a picture that is more than an icon.
     * @param {Element} element
     */
    hasPicture(element) {
      return Boolean(this.#painted.get(element)?.parts.some(({ icon }) => !icon));
    }
    /**
     * Inspects those that are new or have changed.
     * @param {import("./matching.js").Subject[]} subjects
     */
    visit(subjects) {
      if (!subjects.length) return;
      flushStyle();
      const changed = subjects.filter(({ element, pseudo }) => {
        const { signatures } = this.#recordOf(element);
        const same = signatures.get(pseudo) === signatureOf(element, pseudo);
        if (!same) signatures.set(pseudo, "");
        return !same;
      });
      this.inspect([...new Set(changed.map(({ element }) => element))]);
    }
    /**
     * All reading comes before any writing, so that the page is laid out once.
     * @param {Element[]} elements
     * @param {string} [pseudo] To read besides those that rules have named.
     */
    inspect(elements, pseudo) {
      if (!elements.length || this.#parts.signal.aborted) return;
      const records = elements.map((element) => this.#recordOf(element));
      elements.forEach((element, index) => {
        if (pseudo !== void 0) records[index].signatures.set(pseudo, "");
        for (const part of records[index].parts)
          this.#parts.guard.set(element, `css${part.pseudo}`, []);
      });
      flushLayout();
      elements.forEach((element, index) => {
        const pseudos = [...records[index].signatures.keys()];
        records[index].parts = pseudos.flatMap(
          (one) => partOf(element, one, this.#reader.carriers) ?? []
        );
        records[index].size = laidOutSize(element);
        for (const one of pseudos) records[index].signatures.set(one, signatureOf(element, one));
      });
      elements.forEach((element, index) => {
        const layers = records[index].parts.flatMap((part) => part.layers);
        if (layers.some(({ size }) => size === "auto 0px")) this.#misread.add(element);
        else this.#misread.delete(element);
        this.#awaitInline(element, records[index]);
        this.#judgeIfNew(element, records[index]);
      });
    }
    checkOverridden() {
      this.#overridden.restyled();
    }
    /**
     * An inline picture that is not painted now can come to be, with no change to its element.
     * @param {Element} element
     * @param {Painted} record
     */
    #awaitInline(element, { parts }) {
      const { style } = (
        /** @type {HTMLElement} */
        element
      );
      const declared = addressesIn(
        style?.backgroundImage || style?.background || "",
        element.baseURI
      );
      this.#overridden.delete(element);
      if (declared.every((url) => parts.some(({ urls }) => urls.includes(url)))) return;
      this.#sizes.observe(element);
      if (element.isConnected) this.#overridden.add(element);
    }
    /** For when rules of ours have ceased to hide elements. */
    onUnhidden() {
      this.inspect([...this.#misread].filter((element) => element.isConnected));
    }
    /**
     * Whether elements that come to show these pictures can be left alone.
     * @param {string[]} urls
     * @param {import("./matching.js").Subject[]} subjects Those that may show them now.
     */
    maySettle(urls, subjects) {
      if (urls.some((url) => this.#parts.pictures.memory.recall(url)?.outcome !== "passed"))
        return false;
      return subjects.every(({ element }) => {
        const { parts } = this.#recordOf(element);
        const waits = parts.length && this.queue.verdictOf(element)?.outcome === "waiting";
        return !waits && !this.#misread.has(element) && !this.#cellsOf(parts).length;
      });
    }
    /**
     * @param {import("./rules.js").PictureRule} rule
     * @param {Element} element One to which it applies.
     */
    async judgeRule({ urls, selector }, element) {
      flushStyle();
      const computed = () => getComputedStyle(element, parseSelector(selector).pseudo).backgroundImage;
      const all = urls ?? addressesIn(computed(), element.baseURI);
      const { signal: signal2 } = this.#parts;
      const verdicts = await Promise.all(
        all.map((url) => this.#judgeAddress(url, { element, signal: signal2 }))
      );
      return (worstOf(verdicts) ?? PASSED).outcome;
    }
    /** @param {Element} element */
    #recordOf(element) {
      return this.#painted.getOrInsertComputed(element, () => ({
        signatures: /* @__PURE__ */ new Map(),
        parts: [],
        size: { width: 0, height: 0 }
      }));
    }
    /** @param {Element} element */
    #sizeMatters(element) {
      const { parts, size } = this.#recordOf(element);
      const isSmall = Math.min(size.width, size.height) < MIN_CELL_PX;
      const { width, height } = laidOutSize(element);
      const changed = width !== size.width || height !== size.height;
      return changed && (isSmall || parts.some(({ icon, layers }) => icon || layers.length));
    }
    /**
     * Of the sprite sheets whose size is known.
     * @param {Part[]} parts
     * @param {Map<string, Size | undefined>} [sizes]
     */
    #cellsOf(parts, sizes) {
      return parts.flatMap(
        ({ layers }) => layers.flatMap((layer) => {
          const size = sizes?.get(layer.url) ?? this.#parts.pictures.memory.recall(layer.url)?.size;
          const crop = size && cellOf(layer, size);
          return crop ? { url: layer.url, crop } : [];
        })
      );
    }
    /**
     * @param {Element} element
     * @param {Painted} record
     */
    #judgeIfNew(element, record) {
      const { memory } = this.#parts.pictures;
      const { parts } = record;
      const urls = [...new Set(parts.flatMap((part) => part.urls))];
      for (const url of urls) if (!url.startsWith("data:")) this.#reader.named.add(url);
      const cells = this.#cellsOf(parts);
      const wanted = wantedKey(urls, cells);
      const verdict = this.queue.verdictOf(element);
      if (verdict && wanted === record.wanted) return this.queue.set(element, verdict);
      record.wanted = wanted;
      if (!parts.length) return verdict && this.queue.cover(element, ABSENT);
      this.#sizes.observe(element);
      const unmeasured = parts.some(
        ({ layers }) => layers.some(({ url }) => !memory.recall(url)?.size)
      );
      const known = [
        ...urls.map((url) => memory.recall(url)),
        ...cells.map(({ url, crop }) => memory.recall(url, crop))
      ];
      const isKnown = !unmeasured && known.every(isDecided);
      const job = (signal2) => this.#judge(element, record, urls, signal2);
      this.queue.cover(element, isKnown ? worstOf(
        /** @type {Verdict[]} */
        known
      ) : PENDING);
      if (isKnown) this.queue.keep(element, "named", job);
      else this.queue.add(element, "named", job);
    }
    /**
     * @param {Element} element
     * @param {Painted} record
     * @param {string[]} urls
     * @param {AbortSignal} signal
     */
    async #judge(element, record, urls, signal2) {
      const wholes = await Promise.all(
        urls.map((url) => this.#judgeAddress(url, { element, signal: signal2 }))
      );
      signal2.throwIfAborted();
      const cells = this.#cellsOf(
        record.parts,
        new Map(urls.map((url, at) => [url, wholes[at].size]))
      );
      record.wanted = wantedKey(urls, cells);
      const pieces = cells.map(({ url, crop }) => this.#judgeAddress(url, { element, signal: signal2, crop }));
      const worst = worstOf([...await Promise.all(pieces), ...wholes]);
      setTimeout(this.onDecided);
      return worst === ABSENT && (urls.length > 1 || urls[0].startsWith("blob:")) ? UNREADABLE : worst;
    }
    /**
     * @param {string} url
     * @param {import("../../capture/pictures.js").Request} request
     * @returns {Promise<import("../../capture/pictures.js").Finding>}
     */
    async #judgeAddress(url, request) {
      const finding = await this.#parts.pictures.address(url, request);
      return finding === ABSENT && wasNeverFound(url) ? PASSED : finding;
    }
    /**
     * @param {Element} element
     * @param {Verdict} verdict
     */
    #cover(element, { outcome, reason }) {
      if (reason && outcome !== "passed") flushStyle();
      for (const part of this.#recordOf(element).parts) {
        const suspect = outcome === "flagged" && !part.urls.every(isSvgAddress);
        const shown = outcome === "passed" || part.icon && !suspect;
        const ways = shown ? [] : waysToCover(element, part, Boolean(reason));
        this.#parts.guard.set(element, `css${part.pseudo}`, ways, outcome !== "waiting");
      }
    }
  };
  var wantedKey = (urls, cells) => [...urls, ...cells.map(({ crop }) => cropKey(crop))].join(" ");
  function wasNeverFound(url) {
    const loads = (
      /** @type {PerformanceResourceTiming[]} */
      performance.getEntriesByName(url)
    );
    return loads.length > 0 && loads.every(({ responseStatus }) => responseStatus === 404);
  }

  // extension/content/surfaces/css/rules.js
  var PAINTING = {
    "background-image": {
      shorthand: "background",
      // Chromium paints no colour under an opaque picture that repeats, whatever its size.
      // A page's transition would beat this, but none runs between `auto` and a length.
      hiding: "background-size: auto 0 !important; background-repeat: no-repeat !important;"
    },
    "border-image-source": { shorthand: "border-image", hiding: "border-image-slice: 0 !important;" },
    "list-style-image": { shorthand: "list-style", hiding: "list-style-image: none !important;" },
    content: { shorthand: "content", hiding: "opacity: 0 !important;" }
  };
  var HIDING_BACKGROUND = PAINTING["background-image"].hiding;
  var HIDING_ALL = Object.values(PAINTING).flatMap(({ shorthand, hiding }) => shorthand === "content" ? [] : hiding).join("");
  var ALWAYS = /url\(|image-set\(|@import|background(-image)?:\s*(inherit|;)/i;
  var RuleReader = class {
    /** @type {Map<string, string[]>} Such variables and animations, and each animation's pictures. */
    carriers = /* @__PURE__ */ new Map();
    /** @type {Set<string>} Every address in the rules that it has read. */
    named = /* @__PURE__ */ new Set();
    #mention = /(?!)/;
    /** @type {WeakMap<CSSRule, PictureRule[]>} */
    #read = /* @__PURE__ */ new WeakMap();
    /**
     * A quick test, which errs towards yes.
     * @param {string} css
     */
    mayPaint(css) {
      return ALWAYS.test(css) || this.#mention.test(css);
    }
    forget() {
      this.#read = /* @__PURE__ */ new WeakMap();
    }
    /**
     * @param {CSSRule} rule At the top of a sheet.
     * @param {string} base
     */
    read(rule, base) {
      return this.#read.getOrInsertComputed(rule, () => this.#rulesIn(rule, base, []));
    }
    /** For inline styles that use a carrier. */
    inlineRules() {
      return Array.from(this.carriers.keys(), (name) => {
        const mention = CSS.escape(name.startsWith("--") ? `(${name}` : name);
        return { selector: `[style*="${mention}"]`, hiding: HIDING_BACKGROUND, urls: null };
      });
    }
    /**
     * @param {CSSStyleDeclaration} style
     * @param {string} base
     */
    noteVariables(style, base) {
      for (const name of style) {
        if (!name.startsWith("--") || this.carriers.has(name)) continue;
        const value = style.getPropertyValue(name);
        if (addressesIn(value, base).length || this.#mention.test(value)) this.#carry(name, []);
      }
    }
    /**
     * @param {string} name
     * @param {string[]} urls
     */
    #carry(name, urls) {
      const isNew = !this.carriers.has(name);
      this.carriers.set(name, urls);
      if (!isNew) return;
      const names = Array.from(this.carriers.keys(), (one) => RegExp.escape(one));
      this.#mention = new RegExp(`(?<![\\w-])(${names.join("|")})(?![\\w-])`);
      this.forget();
    }
    /**
     * Conditions such as `@media` are taken to hold.
     * @param {CSSRule} rule
     * @param {string} base
     * @param {string[]} outer The selectors that it is nested in.
     * @returns {PictureRule[]}
     */
    #rulesIn(rule, base, outer) {
      const { cssText } = rule;
      if (!this.mayPaint(cssText) || cssText.startsWith("@import")) return [];
      const urls = addressesIn(cssText, base);
      for (const url of urls) if (!url.startsWith("data:")) this.named.add(url);
      if (/^@(-\w+-)?(keyframes|property)/.test(cssText)) {
        const paints = /background|border-image|content|list-style|--/.test(cssText);
        if (paints && (urls.length || this.#mention.test(cssText.replace(/^[^{]*/, "")))) {
          this.#carry(
            /** @type {CSSKeyframesRule} */
            rule.name,
            urls
          );
        }
        return [];
      }
      if (/^@(font-face|page|counter-style)/.test(cssText)) return [];
      const { selectorText, start, style, cssRules = [] } = (
        /** @type {any} */
        rule
      );
      const written = selectorText ?? start;
      const selectors = written ? splitList(written).map((one) => nested(one, outer)) : outer;
      return [
        ...style ? this.#declared(style, base, selectors) : [],
        ...[...cssRules].flatMap((inner) => this.#rulesIn(inner, base, selectors))
      ];
    }
    /**
     * @param {CSSStyleDeclaration} style
     * @param {string} base
     * @param {string[]} selectors
     */
    #declared(style, base, selectors) {
      this.noteVariables(style, base);
      const declared = new Set(style);
      const animation = style.animationName || style.animation;
      let indirect = this.#mention.test(animation);
      let hiding = indirect ? HIDING_BACKGROUND : "";
      const urls = [];
      for (const [name, property] of Object.entries(PAINTING)) {
        if (!declared.has(name)) continue;
        const value = style.getPropertyValue(name) || style.getPropertyValue(property.shorthand);
        const unknown = this.#mention.test(value) || name === "background-image" && /^(inherit)?$/.test(value);
        const named = addressesIn(value, base);
        if (unknown || named.length) hiding += property.hiding;
        indirect ||= unknown;
        urls.push(...named);
      }
      if (!hiding) return [];
      return selectors.map((selector) => ({ selector, hiding, urls: indirect ? null : urls }));
    }
  };
  function nested(selector, outer) {
    const parent = outer.length ? `:is(${outer.join()})` : ":root";
    return selector.replace(
      /"[^"]*"|\\.|&|:scope\b/g,
      (token) => /^[&:]/.test(token) ? parent : token
    );
  }

  // extension/content/surfaces/css/matching.js
  var COVERABLE = ["", "::before", "::after", "::backdrop"];
  var SLICE_MS = 3;
  var SHARE = 0.03;
  var RETRY_MS2 = 3e3;
  var RuleMatcher = class {
    /** @type {WeakMap<Root, State>} */
    #states = /* @__PURE__ */ new WeakMap();
    /** @type {WeakList<Root>} Those with any rule. */
    #roots = new WeakList();
    /** @type {WeakList<Root>} Those with a watched rule. */
    #watchedRoots = new WeakList();
    /** @type {WeakSet<PictureRule>} */
    #settled = /* @__PURE__ */ new WeakSet();
    /** @type {WeakSet<PictureRule>} */
    #beingJudged = /* @__PURE__ */ new WeakSet();
    #forWatched;
    #forHidden;
    /** An element can appear without any mutation or event, as when its frame does. */
    #unrendered = new ResizeObserver((entries) => {
      const appeared = entries.filter(({ target }) => target.checkVisibility());
      for (const { target } of appeared) this.#unrendered.unobserve(target);
      if (appeared.length) this.#searchSoon();
    });
    /** @type {Generator<void> | null} */
    #search = null;
    #searchIsDue = false;
    #searchIsScheduled = false;
    #restUntil = 0;
    #parts;
    #backgrounds;
    /**
     * @param {import("../../filter.js").Parts} parts
     * @param {import("./backgrounds.js").Backgrounds} backgrounds
     */
    constructor(parts, backgrounds) {
      this.#parts = parts;
      this.#backgrounds = backgrounds;
      this.#forWatched = new Restyles((scopes) => this.checkWatched(scopes), parts.signal);
      this.#forHidden = new Restyles(() => this.#searchSoon(), parts.signal);
      parts.signal.addEventListener("abort", () => this.#unrendered.disconnect());
      const searchNow = () => [...this.#searchAll()];
      window.addEventListener("beforeprint", searchNow, { signal: parts.signal });
    }
    /**
     * @param {Root} root
     * @param {import("./sheets.js").Reading} reading
     */
    setRules(root, { rules, pending = false, failed = false }) {
      const before = this.#states.get(root);
      if (!before && !rules.length && !pending && !failed) return;
      const earlier = new Map(before?.rules.map((rule) => [JSON.stringify(rule), rule]));
      const kept = [...new Set(rules.map((rule) => earlier.get(JSON.stringify(rule)) ?? rule))];
      const watched = new Set(kept.filter((rule) => before?.watched.has(rule)));
      this.#states.set(root, { rules: kept, pending, failed, watched });
      this.#roots.add(root);
      this.#hide(root);
      this.#restUntil = 0;
      this.#searchSoon();
    }
    /** For when the verdicts that settled rules may have changed. */
    unsettle() {
      const settled = this.#settled;
      this.#settled = /* @__PURE__ */ new WeakSet();
      for (const root of this.#roots) {
        for (const rule of this.#state(root).rules) {
          if (settled.has(rule) && isCoverable(rule)) this.#watch(root, rule);
        }
        this.#hide(root);
      }
      this.checkWatched();
      this.#searchSoon();
    }
    /** Those of settled rules too, which are otherwise left alone. */
    allSubjects() {
      return [...this.#roots].flatMap(
        (root) => this.#state(root).rules.filter(isCoverable).flatMap((rule) => subjectsFor(rule, root))
      );
    }
    /** @param {Node[]} [scopes] */
    checkWatched(scopes) {
      const found = [...this.#watchedRoots].flatMap(
        (root) => Array.from(root.isConnected ? this.#state(root).watched : [], (rule) => ({
          root,
          rule,
          subjects: subjectsFor(rule, root, scopes)
        }))
      );
      this.#backgrounds.visit(found.flatMap(({ subjects }) => subjects));
      if (scopes) return;
      for (const { root, rule, subjects } of found) {
        if (!rule.urls || !this.#backgrounds.maySettle(rule.urls, subjects)) continue;
        const { watched } = this.#state(root);
        this.#settled.add(rule);
        watched.delete(rule);
        if (!watched.size) this.#watchedRoots.delete(root);
      }
      if (!this.#watchedRoots.size) this.#forWatched.pause();
    }
    /** @param {Root} root */
    #state(root) {
      return (
        /** @type {State} */
        this.#states.get(root)
      );
    }
    /** @param {Root} root */
    #hiddenIn(root) {
      const { rules, watched } = this.#state(root);
      return rules.filter((rule) => !watched.has(rule) && !this.#settled.has(rule));
    }
    /** @param {Root} root */
    #hide(root) {
      const texts = this.#hiddenIn(root).map(({ selector, hiding }) => `${selector} { ${hiding} }`);
      if (this.#state(root).pending) texts.push(`*, ::before, ::after, ::backdrop { ${HIDING_ALL} }`);
      this.#parts.sheets.set(
        root,
        "rules",
        texts.length ? `@layer edgeveil { ${texts.join("\n")} }` : ""
      );
      this.#backgrounds.onUnhidden();
    }
    /**
     * @param {Root} root
     * @param {PictureRule} rule
     */
    #watch(root, rule) {
      this.#state(root).watched.add(rule);
      this.#watchedRoots.add(root);
      this.#forWatched.watch(root);
    }
    #searchSoon() {
      this.#searchIsDue = true;
      this.#forHidden.pause();
      this.#schedule();
    }
    #schedule() {
      if (this.#searchIsScheduled) return;
      this.#searchIsScheduled = true;
      const whenIdle = () => requestIdleCallback(() => this.#work(), { timeout: 100 });
      const rest = this.#search ? 0 : this.#restUntil - performance.now();
      if (rest > 1) setTimeout(whenIdle, rest);
      else whenIdle();
    }
    #work() {
      this.#searchIsScheduled = false;
      if (this.#parts.signal.aborted) return;
      const start = performance.now();
      if (!this.#search) {
        this.#searchIsDue = false;
        this.#restUntil = start;
        this.#search = this.#searchAll();
      }
      let done = false;
      while (!done && performance.now() - start < SLICE_MS) done = Boolean(this.#search.next().done);
      this.#restUntil = Math.min(start + 2e3, this.#restUntil + (performance.now() - start) / SHARE);
      if (done) this.#search = null;
      if (!done || this.#searchIsDue) this.#schedule();
    }
    /** Pauses after each rule. */
    *#searchAll() {
      for (const root of [...this.#roots]) {
        const rules = this.#hiddenIn(root);
        if (!rules.length && !this.#state(root).failed) continue;
        if (!this.#searchIsDue) this.#forHidden.watch(root);
        if (!root.isConnected) continue;
        const matched = [];
        for (const rule of rules) {
          const element = this.#firstRendered(subjectsOf(rule.selector, root));
          if (element && isCoverable(rule)) matched.push(rule);
          else if (element) this.#judgeWhole(rule, element, root);
          yield;
        }
        for (const rule of matched) this.#watch(root, rule);
        if (matched.length) {
          this.#hide(root);
          this.checkWatched();
        }
        for (const element of this.#state(root).failed ? root.querySelectorAll("*") : []) {
          this.#backgrounds.visit(COVERABLE.slice(0, 3).map((pseudo) => ({ element, pseudo })));
          yield;
        }
      }
    }
    /**
     * A browser loads no picture for a closed menu or the like, so its rule could never settle.
     * @param {Element[]} elements
     */
    #firstRendered(elements) {
      if (elements.length) flushStyle();
      const rendered = elements.find(
        (one) => one.checkVisibility() || getComputedStyle(one).display === "contents"
      );
      if (!rendered && elements.length) this.#unrendered.observe(elements[0]);
      return rendered;
    }
    /**
     * For a scroll bar, a part of a control and the like, which stay hidden unless the rule settles.
     * @param {PictureRule} rule
     * @param {Element} element
     * @param {Root} root
     */
    async #judgeWhole(rule, element, root) {
      if (this.#beingJudged.has(rule)) return;
      this.#beingJudged.add(rule);
      const outcome = await this.#backgrounds.judgeRule(rule, element).catch(() => "waiting");
      if (outcome === "passed") this.#settled.add(rule);
      this.#hide(root);
      if (outcome !== "waiting" && outcome !== "passed") return;
      this.#beingJudged.delete(rule);
      if (outcome === "waiting") setTimeout(() => this.#searchSoon(), RETRY_MS2);
    }
  };
  var isCoverable = ({ selector }) => COVERABLE.includes(parseSelector(selector).pseudo);
  function subjectsFor({ selector }, root, scopes) {
    const { pseudo } = parseSelector(selector);
    return subjectsOf(selector, root, scopes).map((element) => ({ element, pseudo }));
  }

  // extension/content/surfaces/css/sheets.js
  var LOADING_MS = 3e4;
  var IMPORT = /@import\s*(?:url\(\s*)?["']?([^"')\s]+(?:\s[^"')]*(?=["']))?)/gi;
  var StyleSheets = class {
    selector = 'style, link[rel~="stylesheet" i], link[rel~="preload" i][as="style" i]';
    reader = new RuleReader();
    /** @type {WeakMap<CSSStyleSheet, Reading>} Of those that are complete. */
    #readings = /* @__PURE__ */ new WeakMap();
    /** @type {Map<string, {sheet: CSSStyleSheet, base: string, imports: string[]} | "pending" | "failed">} */
    #fetched = /* @__PURE__ */ new Map();
    /** @type {Map<string, CSSStyleSheet>} By text. */
    #parsed = /* @__PURE__ */ new Map();
    /** @type {Map<Element, number>} Links and imports, with the time to give up on each. */
    #loading = /* @__PURE__ */ new Map();
    /** @type {WeakSet<Node>} */
    #broken = /* @__PURE__ */ new WeakSet();
    /** @type {Set<Root>} */
    #due = /* @__PURE__ */ new Set();
    #observer = new MutationObserver((mutations) => {
      for (const { target } of mutations) {
        const owner = target.nodeType === Node.TEXT_NODE ? target.parentElement : target;
        if (owner) this.found(
          /** @type {Element} */
          owner
        );
      }
    });
    #frame = 0;
    #carriers = 0;
    #parts;
    #onRead;
    /**
     * @param {import("../../filter.js").Parts} parts
     * @param {(root: Root, reading: Reading) => void} onRead
     */
    constructor(parts, onRead) {
      const { signal: signal2 } = parts;
      this.#parts = parts;
      this.#onRead = onRead;
      const loads = new PerformanceObserver((list) => {
        const entries = (
          /** @type {PerformanceResourceTiming[]} */
          list.getEntries()
        );
        const { named } = this.reader;
        const strays = entries.filter(
          ({ initiatorType, name }) => initiatorType === "css" && !named.has(name)
        );
        for (const { name } of strays) named.add(name);
        if (strays.some(({ name }) => !/\.(css|woff2?|[ot]tf)\b/.test(name))) this.#readAll("rules");
      });
      loads.observe({ type: "resource" });
      signal2.addEventListener("abort", () => {
        loads.disconnect();
        this.#observer.disconnect();
      });
    }
    /** Any sheet has changed, perhaps without naming a picture. */
    onEdited = () => {
    };
    /** @param {Event} event */
    #onEdit = (event) => {
      if (this.#parts.signal.aborted) return;
      const css = String(
        /** @type {CustomEvent} */
        event.detail
      );
      if (this.reader.mayPaint(css)) this.#readAll(event.type === RULES_EDITED ? "rules" : "sheets");
      this.onEdited();
    };
    /** @param {Element} owner */
    found(owner) {
      const isLink = owner.localName === "link";
      const changes = isLink ? { attributes: true } : { childList: true, characterData: true, subtree: true };
      this.#observer.observe(owner, changes);
      const css = isLink ? "" : owner.textContent ?? "";
      const unparsed = !isLink && document.readyState === "loading" && !Reflect.get(owner, "sheet");
      if (isLink || unparsed || css.includes("@import")) {
        for (const type of ["load", "error"]) owner.addEventListener(type, this);
        const awaited = !isLink || owner.matches('[rel~="stylesheet" i]:not([disabled])');
        if (awaited) this.#loading.set(owner, performance.now() + LOADING_MS);
        this.#frame ||= requestAnimationFrame(() => this.#checkLoading());
      }
      this.changed(
        /** @type {Root} */
        owner.getRootNode()
      );
    }
    /** @param {Event} event */
    handleEvent({ type, target }) {
      const owner = (
        /** @type {Element} */
        target
      );
      this.#loading.delete(owner);
      if (type === "error") this.#broken.add(owner);
      else this.#broken.delete(owner);
      this.changed(
        /** @type {Root} */
        owner.getRootNode()
      );
    }
    /** @param {Root} root */
    changed(root) {
      if (!("styleSheets" in root)) return;
      if (!this.#due.size) queueMicrotask(() => this.#readDue());
      this.#due.add(root);
    }
    /** @param {Element} element Whose inline style may define a variable. */
    noteInline(element) {
      this.reader.noteVariables(
        /** @type {HTMLElement} */
        element.style,
        element.baseURI
      );
      if (this.reader.carriers.size !== this.#carriers) this.changed(document);
    }
    /** A sheet can be painted before its load event. */
    #checkLoading() {
      this.#frame = 0;
      for (const [owner, deadline] of this.#loading) {
        const { sheet } = (
          /** @type {HTMLLinkElement} */
          owner
        );
        if (sheet && !this.#readings.has(sheet))
          this.changed(
            /** @type {Root} */
            owner.getRootNode()
          );
        else if (sheet || !owner.isConnected || performance.now() > deadline)
          this.#loading.delete(owner);
      }
      if (!this.#loading.size || this.#parts.signal.aborted) return;
      this.#frame = requestAnimationFrame(() => this.#checkLoading());
    }
    /** @param {"sheets" | "rules"} outdated */
    #readAll(outdated) {
      if (outdated === "rules") this.reader.forget();
      this.#readings = /* @__PURE__ */ new WeakMap();
      for (const root of this.#parts.roots.all) this.changed(root);
    }
    #readDue() {
      for (const type of [SHEETS_EDITED, RULES_EDITED]) document.addEventListener(type, this.#onEdit);
      for (const root of this.#due) {
        if (this.#parts.signal.aborted) return;
        const reading = this.#readRoot(root);
        this.#due.delete(root);
        this.#onRead(root, reading);
        if (this.reader.carriers.size === this.#carriers) continue;
        this.#carriers = this.reader.carriers.size;
        this.#inlineRules = this.reader.inlineRules();
        this.#readAll("sheets");
      }
      this.onEdited();
    }
    /** @type {PictureRule[]} */
    #inlineRules = [];
    /** @param {Root} root */
    #readRoot(root) {
      const sheets = this.#parts.sheets.ofThePage(root);
      for (const { textContent } of root.isConnected ? [] : root.querySelectorAll("style")) {
        if (this.reader.mayPaint(textContent)) sheets.push(this.#parse(textContent));
      }
      const readings = sheets.map((sheet) => this.#readSheet(sheet, sheet.href ?? root.baseURI));
      return joined([{ rules: this.#inlineRules }, ...readings]);
    }
    /**
     * @param {CSSStyleSheet} sheet
     * @param {string} base
     * @returns {Reading}
     */
    #readSheet(sheet, base) {
      const known = this.#readings.get(sheet);
      if (known) return known;
      let rules;
      try {
        rules = [...sheet.cssRules];
      } catch {
        const broken = sheet.ownerNode && this.#broken.has(sheet.ownerNode);
        const reading2 = broken ? { rules: [] } : this.#readForeign(base, []);
        if (!reading2.pending) this.#readings.set(sheet, reading2);
        return reading2;
      }
      let complete = true;
      const imported = [];
      const own = rules.flatMap((rule) => {
        if (!("styleSheet" in rule)) return this.reader.read(rule, base);
        const inner = (
          /** @type {CSSImportRule} */
          rule.styleSheet
        );
        if (inner) imported.push(this.#readSheet(inner, inner.href ?? base));
        const owner = (
          /** @type {Element} */
          sheet.ownerNode
        );
        complete &&= !this.#loading.has(owner) && (!inner || this.#readings.has(inner)) && Boolean(inner || owner);
        return [];
      });
      const reading = joined([{ rules: own }, ...imported]);
      if (complete) this.#readings.set(sheet, reading);
      return reading;
    }
    /**
     * @param {string} url
     * @param {string[]} importers
     * @returns {Reading}
     */
    #readForeign(url, importers) {
      if (!this.#fetched.has(url)) this.#fetch(url);
      const fetched = this.#fetched.get(url) ?? "pending";
      if (typeof fetched === "string") return { rules: [], [fetched]: true };
      const chain = [...importers, url];
      const imports = fetched.imports.filter((one) => !chain.includes(one));
      const own = this.#readSheet(fetched.sheet, fetched.base);
      return joined([own, ...imports.map((one) => this.#readForeign(one, chain))]);
    }
    /** @param {string} url */
    async #fetch(url) {
      const { server, signal: signal2, roots } = this.#parts;
      this.#fetched.set(url, "pending");
      await server.allowed;
      const file = await sheetText(url, signal2).catch(() => null);
      if (file) {
        const css = file.css.replace(/\/\*.*?\*\//gs, "");
        const imports = [...css.matchAll(IMPORT)].flatMap(
          ([, one]) => URL.parse(one, file.base)?.href ?? []
        );
        this.#fetched.set(url, { sheet: parse(css), base: file.base, imports });
      } else this.#fetched.set(url, "failed");
      for (const root of roots.all) this.changed(root);
    }
    /** @param {string} css */
    #parse(css) {
      const sheet = this.#parsed.get(css) ?? parse(css);
      if (this.#parsed.size > 200) this.#parsed.clear();
      this.#parsed.set(css, sheet);
      return sheet;
    }
  };
  function parse(css) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css.replace(/@import(?:"[^"]*"|'[^']*'|\([^)]*\)|[^;])*;/gi, ""));
    return sheet;
  }
  var joined = (readings) => ({
    rules: readings.flatMap(({ rules }) => rules),
    pending: readings.some(({ pending }) => pending),
    failed: readings.some(({ failed }) => failed)
  });

  // extension/content/surfaces/css/main.js
  var INLINE = '[style*="url(" i], [style*="image-set(" i], [background]';
  var OF_PICTURES = /(background|border-image|content|list-style|--)[^:;]*:(?:"[^"]*"|\([^)]*\)|[^;])*/gi;
  function cssSurfaces(parts) {
    const sheets = new StyleSheets(parts, (root, reading) => matcher.setRules(root, reading));
    const backgrounds = new Backgrounds(parts, sheets.reader);
    const matcher = new RuleMatcher(parts, backgrounds);
    const declared = /* @__PURE__ */ new WeakMap();
    const due = /* @__PURE__ */ new Set();
    let settling = 0;
    sheets.onEdited = () => {
      matcher.checkWatched();
      backgrounds.checkOverridden();
      parts.guard.restyled();
    };
    backgrounds.onDecided = () => {
      if (settling) return;
      settling = requestIdleCallback(() => {
        settling = 0;
        matcher.checkWatched();
        parts.guard.restyled();
      });
    };
    function inspectSoon(element) {
      if (!due.size) {
        queueMicrotask(() => {
          const elements = [...due];
          due.clear();
          backgrounds.inspect(elements, "");
        });
      }
      due.add(element);
    }
    function onInline(element) {
      const style = element.getAttribute("style") ?? "";
      const now = [
        element.isConnected,
        style.match(OF_PICTURES),
        element.getAttribute("background")
      ].join();
      if (now === declared.get(element)) return;
      if (!declared.has(element))
        observer.observe(element, { attributeFilter: ["style", "background"] });
      declared.set(element, now);
      if (style.includes("--")) sheets.noteInline(element);
      inspectSoon(element);
    }
    const observer = new MutationObserver((mutations) => {
      for (const { target } of mutations) onInline(
        /** @type {Element} */
        target
      );
    });
    parts.signal.addEventListener("abort", () => observer.disconnect());
    return {
      /** @type {Surface[]} */
      surfaces: [sheets, { selector: INLINE, found: onInline }],
      backgrounds,
      onSheets: (root) => sheets.changed(root),
      onAnimated: inspectSoon,
      /** Makes sure that every element with a picture has a verdict. */
      findAll: () => backgrounds.visit(matcher.allSubjects()),
      unsettle: () => matcher.unsettle()
    };
  }

  // extension/content/surfaces/images.js
  var SOURCES = ["src", "srcset", "sizes", "media", "type", "crossorigin", "referrerpolicy"];
  function imageSurface({ queue, pictures, server, cover, signal: signal2 }) {
    const examined = /* @__PURE__ */ new WeakMap();
    const blobs = /* @__PURE__ */ new WeakMap();
    const responsive = new WeakList();
    const observer = new MutationObserver((mutations) => {
      const images = mutations.flatMap(({ target }) => {
        const element = (
          /** @type {Element} */
          target
        );
        return [...element.closest("picture")?.querySelectorAll("img") ?? [element]];
      });
      for (const image of new Set(images)) {
        if (image.localName === "img") examine(
          /** @type {HTMLImageElement} */
          image
        );
      }
    });
    signal2.addEventListener("abort", () => observer.disconnect());
    function examine(image) {
      keepBlob(image);
      if (hasSrcset(image)) responsive.add(image);
      const address = image.currentSrc;
      const known = image.complete ? pictures.memory.recall(address) : void 0;
      if (!known) keepOldPicture(image);
      examined.delete(image);
      queue.cover(image, known);
      if (!image.complete) return;
      examined.set(image, address);
      const job = async (signal3) => {
        const verdict = await judgeLoaded(image, signal3);
        return image.complete && image.currentSrc === address ? verdict : PENDING;
      };
      if (known?.caching === "promised") queue.keep(image, "loaded", job);
      else queue.add(image, "loaded", job);
    }
    function keepOldPicture(image) {
      const old = examined.get(image);
      if (!old || old.startsWith("blob:") || !image.isConnected) return;
      if (pictures.memory.recall(old)?.outcome !== "passed" || !queue.isShown(image)) return;
      flushStyle();
      cover.standIn(image, old);
    }
    function onLoad({ target }) {
      if (!signal2.aborted) examine(
        /** @type {HTMLImageElement} */
        target
      );
    }
    function keepBlob(image) {
      const url = image.getAttribute("src") ?? "";
      if (!url.startsWith("blob:")) blobs.delete(image);
      else if (blobs.get(image)?.url !== url) {
        blobs.set(image, { url, file: cachedFile(url, signal2).catch(() => null) });
      }
    }
    async function judgeLoaded(image, signal3) {
      const { currentSrc, naturalWidth, naturalHeight } = image;
      if (!naturalWidth && !naturalHeight && await image.decode().catch(() => "broken")) {
        return hasSrcset(image) ? ABSENT : PASSED;
      }
      if (cover.isIcon(image) && isSvgAddress(currentSrc)) return ABSENT;
      const blob = blobs.get(image);
      const kept = blob?.url === currentSrc ? blob.file : void 0;
      const finding = await pictures.image(image, { element: image, signal: signal3, kept });
      if (finding.endless) setTimeout(() => follow(image, currentSrc));
      return finding;
    }
    function follow(image, address) {
      const sampler = new Sampler(image, queue, async (signal3) => {
        if (examined.get(image) === address) sampler.moved();
        const inputs = await server.inputs(signal3);
        if (!inputs) return NO_SERVER;
        const size = { width: image.naturalWidth, height: image.naturalHeight };
        const bmp = bmpOf(image, size, inputs);
        return bmp ? server.judge(bmp, signal3) : PROTECTED;
      });
      if (examined.get(image) === address) sampler.moved();
    }
    function examineIfChanged(image) {
      if (!image.complete || examined.get(image) !== image.currentSrc) examine(image);
    }
    const checkChoices = () => requestAnimationFrame(() => {
      for (const image of responsive) {
        if (image.isConnected && !signal2.aborted) examineIfChanged(image);
      }
    });
    window.addEventListener("resize", checkChoices, { signal: signal2 });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", checkChoices, { signal: signal2 });
    return {
      selector: "img",
      found(element) {
        const image = (
          /** @type {HTMLImageElement} */
          element
        );
        if (!queue.verdictOf(image)) {
          observer.observe(image, { attributeFilter: SOURCES });
          for (const type of ["load", "error"]) image.addEventListener(type, onLoad, true);
        }
        const { parentElement } = image;
        if (parentElement?.localName === "picture") {
          observer.observe(parentElement, {
            attributeFilter: SOURCES,
            childList: true,
            subtree: true
          });
        }
        examineIfChanged(image);
      }
    };
  }

  // extension/content/surfaces/linked.js
  var SOURCES2 = /^(href|src|data|type)$/;
  function isDrawnInPlace(element, url) {
    if (!element.matches("object, embed")) return element.matches('image, [type="image" i]');
    if (IN_FIREFOX) return false;
    const type = element.getAttribute("type") || (url.protocol === "data:" ? url.pathname : "");
    return type ? /^\s*image\/(?!svg)/i.test(type) : isRasterAddress(url.href);
  }
  function linkedSurface({ queue, pictures, signal: signal2 }) {
    const observer = new MutationObserver((mutations) => {
      for (const { target, attributeName } of mutations) {
        if (SOURCES2.test(attributeName ?? "")) examine(
          /** @type {Element} */
          target
        );
      }
    });
    signal2.addEventListener("abort", () => observer.disconnect());
    function examine(element) {
      const written = element.localName === "image" ? (
        /** @type {SVGImageElement} */
        element.href?.baseVal
      ) : element.getAttribute(element.localName === "object" ? "data" : "src");
      const url = written ? URL.parse(written, element.baseURI) : null;
      if (!url || !isDrawnInPlace(element, url)) return queue.cover(element, PASSED);
      queue.cover(element);
      queue.add(element, "named", (signal3) => pictures.address(url.href, { element, signal: signal3 }));
    }
    function onLoad({ target, currentTarget }) {
      if (target === currentTarget && !signal2.aborted) examine(
        /** @type {Element} */
        target
      );
    }
    return {
      selector: 'svg image, input[type="image" i], object, embed',
      found(element) {
        if (queue.verdictOf(element))
          return queue.set(
            element,
            /** @type {Verdict} */
            queue.verdictOf(element)
          );
        observer.observe(element, { attributes: true });
        element.addEventListener("load", onLoad, true);
        examine(element);
      }
    };
  }

  // extension/content/capture/sought-frame.js
  var POLL_MS = 10;
  var MAX_POLLS = 100;
  var ROUNDING_SECONDS = 2e-3;
  var PLAYING_SECONDS = 0.25;
  async function awaitSoughtFrame(video) {
    for (let poll = 0; poll < MAX_POLLS && holdsAnotherFrame(video); poll++) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
  function holdsAnotherFrame(video) {
    let frame;
    try {
      frame = new VideoFrame(video);
      const start = frame.timestamp / 1e6;
      const end = start + (frame.duration ?? 0) / 1e6;
      const slack = video.paused ? ROUNDING_SECONDS : PLAYING_SECONDS;
      return video.currentTime < start - slack || video.currentTime > end + slack;
    } catch {
      return false;
    } finally {
      frame?.close();
    }
  }

  // extension/content/capture/video-copy.js
  var RELEASE_MS = 2e4;
  var RELAYED_HEADERS = ["Content-Type", "Content-Length", "Content-Range"];
  var VideoCopy = class {
    #original;
    /** @type {Promise<chrome.runtime.Port> | null} */
    #port = null;
    #stop = new AbortController();
    /** @type {Promise<unknown>} One question is answered at a time. */
    #turn = Promise.resolve();
    /** @type {(frame: Bytes | null) => void} */
    #onAnswer = () => {
    };
    #timer = 0;
    /** @param {HTMLVideoElement} original */
    constructor(original) {
      this.#original = original;
    }
    /**
     * The original's present frame, or null if it cannot be had.
     * @param {Size[]} inputs
     * @param {boolean} exact
     * @param {AbortSignal} signal
     */
    frame(inputs, exact, signal2) {
      const answer = this.#turn.then(async () => {
        signal2.throwIfAborted();
        clearTimeout(this.#timer);
        this.#port ??= this.#open(this.#stop.signal);
        const frame = await this.#port.then((port) => this.#ask(port, inputs, exact)).catch(() => null);
        if (frame) this.#timer = setTimeout(() => this.release(), RELEASE_MS);
        else this.release();
        return frame;
      });
      this.#turn = answer.catch(() => {
      });
      return answer;
    }
    release() {
      clearTimeout(this.#timer);
      this.#stop.abort();
      this.#stop = new AbortController();
      this.#port = null;
      this.#onAnswer(null);
    }
    /**
     * @param {chrome.runtime.Port} port
     * @param {Size[]} inputs
     * @param {boolean} exact
     * @returns {Promise<Bytes | null>}
     */
    #ask(port, inputs, exact) {
      const { currentTime, duration, playbackRate, readyState } = this.#original;
      const { videoWidth: width, videoHeight: height, HAVE_FUTURE_DATA } = this.#original;
      const paused = this.#original.paused || readyState < HAVE_FUTURE_DATA;
      const question2 = { currentTime, duration, paused, playbackRate, width, height, exact, inputs };
      return new Promise((resolve) => {
        this.#onAnswer = resolve;
        port.postMessage(question2);
      });
    }
    /** @param {AbortSignal} signal */
    async #open(signal2) {
      await askWorker("openVideoCopies", null);
      signal2.throwIfAborted();
      const name = `video ${uniqueId()}`;
      const url = this.#original.currentSrc;
      const onRequest = (port2) => port2.name === name && feed(port2, url, signal2);
      chrome.runtime.onConnect.addListener(onRequest);
      const port = chrome.runtime.connect({ name });
      port.onMessage.addListener((frame) => this.#onAnswer(frame));
      port.onDisconnect.addListener(() => {
        void chrome.runtime.lastError;
        if (!signal2.aborted) this.release();
      });
      signal2.addEventListener("abort", () => {
        if (!chrome.runtime?.id) return;
        chrome.runtime.onConnect.removeListener(onRequest);
        port.disconnect();
      });
      return port;
    }
  };
  function feed(port, url, released) {
    const closed = new AbortController();
    const signal2 = AbortSignal.any([released, closed.signal]);
    let reader;
    async function answer(range) {
      if (reader) return { bytes: (await reader.read()).value };
      const request = { headers: { Range: range ?? "bytes=0-" }, signal: signal2 };
      const response = await requestAgain(url, true, request) ?? await requestAgain(url, false, request);
      if (!response) throw new Error("refused");
      reader = response.body?.getReader();
      const headers = RELAYED_HEADERS.map((name) => [name, response.headers.get(name)]);
      return { status: response.status, headers: headers.filter(([, value]) => value) };
    }
    port.onDisconnect.addListener(() => closed.abort());
    port.onMessage.addListener(({ range }) => {
      answer(range).then((reply) => port.postMessage(reply)).catch(() => chrome.runtime?.id && port.disconnect());
    });
  }

  // extension/content/schedule/timeline.js
  var MAX_GAP = 0.7;
  var MAX_NUDGE = 0.4;
  var MAX_SAMPLES = 4e3;
  var Timeline = class {
    /** @type {{time: number, passed: boolean}[]} The newest last. */
    #samples = [];
    /**
     * @param {number} time
     * @param {Verdict} verdict
     */
    note(time, { outcome }) {
      this.#samples.push({ time, passed: outcome === "passed" });
      if (this.#samples.length > MAX_SAMPLES) this.#samples.shift();
    }
    /** @param {number} time */
    isClear(time) {
      const near = this.#samples.filter((sample) => Math.abs(sample.time - time) <= MAX_GAP);
      if (!near.length || near.some(({ passed }) => !passed)) return false;
      const ahead = time - /** @type {{time: number}} */
      this.#samples.at(-1).time;
      if (ahead >= 0 && ahead <= MAX_NUDGE) return true;
      const times = [0, ...near.map((sample) => sample.time)];
      const before = Math.max(...times.filter((one) => one <= time));
      return Math.min(...times.slice(1).filter((one) => one >= time)) - before <= MAX_GAP;
    }
  };

  // extension/content/surfaces/videos.js
  var CUTS = ["loadstart", "emptied", "encrypted"];
  var MOVES = ["timeupdate", "pause", "enterpictureinpicture"];
  var OTHERS = ["loadedmetadata", "loadeddata", "play", "resize", "seeking", "seeked"];
  var COMMANDS = [MEDIA_MOVED, "click", "keydown"];
  var MAX_EMPTY_READS = 8;
  function videoSurface({ queue, pictures, server, signal: signal2 }) {
    const players = /* @__PURE__ */ new WeakMap();
    const started = /* @__PURE__ */ new WeakSet();
    const observer = new MutationObserver((mutations) => {
      for (const { target } of mutations) restart2(
        /** @type {HTMLVideoElement} */
        target
      );
    });
    signal2.addEventListener("abort", () => observer.disconnect());
    function restart2(video) {
      const sampler = players.get(video)?.sampler ?? new Sampler(video, queue, (signal3) => judgeNow(video, signal3));
      players.get(video)?.copy?.release();
      players.set(video, {
        sampler,
        timeline: new Timeline(),
        copy: null,
        vouched: false,
        emptyReads: 0,
        sought: false
      });
      sampler.cut();
    }
    async function judgeNow(video, signal3) {
      const player = (
        /** @type {Player} */
        players.get(video)
      );
      const poster = await judgePoster(video, signal3);
      const frame = await judgeFrame(video, player, signal3);
      signal3.throwIfAborted();
      player.vouched = frame !== ABSENT;
      const verdicts = [poster, frame].filter((one) => one !== ABSENT);
      if (verdicts.length && !player.vouched && awaitsFrames(video)) verdicts.push(PENDING);
      const verdict = worstOf(verdicts) ?? (video.readyState && !video.videoWidth ? PASSED : ABSENT);
      const covered = verdict.outcome !== "passed" && verdict !== PENDING && !queue.isRevealed(video);
      if (covered && isPictureInPicture(video)) document.exitPictureInPicture();
      return verdict === poster ? verdict : { ...verdict, fingerprint: void 0 };
    }
    function awaitsFrames(video) {
      const { networkState, readyState } = video;
      const loading = networkState === video.NETWORK_LOADING;
      const hasSource = !video.error && (loading || networkState === video.NETWORK_IDLE);
      if (!hasSource || readyState && !video.videoWidth) return false;
      return started.has(video) || !video.paused || video.autoplay && (loading || readyState > 0);
    }
    async function judgePoster(video, signal3) {
      if (!video.poster || video.played.length && video.videoWidth) return ABSENT;
      return pictures.address(video.poster, { element: video, signal: signal3 });
    }
    async function judgeFrame(video, player, signal3) {
      if (video.mediaKeys) return PROTECTED;
      if (!video.videoWidth) return ABSENT;
      const inputs = await server.inputs(signal3);
      if (!inputs) return NO_SERVER;
      if (player.sought && !video.seeking && !IN_FIREFOX) {
        await awaitSoughtFrame(video);
        signal3.throwIfAborted();
        player.sought = video.seeking;
      }
      if (video.seeking || video.readyState < video.HAVE_CURRENT_DATA) {
        return player.vouched && queue.verdictOf(video) || ABSENT;
      }
      const time = video.currentTime;
      let frame = player.copy ? null : await bmpOfVideo(video, inputs);
      const withheld = !frame || player.emptyReads >= MAX_EMPTY_READS;
      if (withheld && !IN_FIREFOX && /^https?:/.test(video.currentSrc)) {
        player.copy ??= new VideoCopy(video);
        frame = await player.copy.frame(inputs, !queue.isShown(video), signal3);
      }
      if (!frame) return PROTECTED;
      if (isTransparent(frame)) {
        if (video.poster && !awaitsFrames(video)) return ABSENT;
        if (++player.emptyReads > MAX_EMPTY_READS) return PROTECTED;
        player.sampler.moved();
        return PENDING;
      }
      const verdict = isBlank(frame) ? PASSED : await server.judge(frame, signal3);
      player.timeline.note(time, verdict);
      return verdict;
    }
    function onCommand({ target, type }) {
      const video = (
        /** @type {HTMLVideoElement} */
        target
      );
      const check = () => {
        if (video.seeking) onEvent({ target, type: "seeking" });
        else if (!video.paused && !started.has(video)) onEvent({ target, type: "play" });
      };
      if (type === MEDIA_MOVED) check();
      else requestAnimationFrame(check);
    }
    function onEvent({ target, type }) {
      const video = (
        /** @type {HTMLVideoElement} */
        target
      );
      const player = players.get(video);
      if (!player || signal2.aborted) return;
      if (type === "emptied") started.delete(video);
      if (type === "play" || type === "seeking") started.add(video);
      const isSeek = type.startsWith("seek") && video.videoWidth > 0;
      player.sought ||= isSeek;
      if (CUTS.includes(type)) restart2(video);
      else if (!player.vouched && !MOVES.includes(type)) player.sampler.cut();
      else if (isSeek && !(queue.isShown(video) && player.timeline.isClear(video.currentTime))) {
        player.sampler.jump();
      } else player.sampler.moved();
    }
    return {
      selector: "video",
      found(element) {
        const video = (
          /** @type {HTMLVideoElement} */
          element
        );
        if (players.has(video)) return;
        observer.observe(video, { attributeFilter: ["src", "poster"] });
        for (const type of [...CUTS, ...MOVES, ...OTHERS])
          video.addEventListener(type, onEvent, true);
        for (const type of COMMANDS) video.addEventListener(type, onCommand, true);
        restart2(video);
      }
    };
  }

  // extension/content/filter.js
  function hushResizeNotice(event) {
    if (!event.message?.startsWith("ResizeObserver loop")) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  }
  var Filter = class {
    /** @type {FrameState | null} */
    state = null;
    #allowed = Promise.withResolvers();
    #stop = new AbortController();
    #hasUserSheet;
    #reportedUnreadable = false;
    #reportTimer = 0;
    #parts;
    #css;
    /** @param {boolean} hasUserSheet Whether cover.css reaches into shadow roots by itself. */
    constructor(hasUserSheet2) {
      const { signal: signal2 } = this.#stop;
      this.#hasUserSheet = hasUserSheet2;
      this.styles = new Styles(signal2);
      const guard = new Guard(this.styles, signal2);
      const sheets = new Sheets(signal2);
      const cover = new Cover(guard, () => Boolean(this.state?.blur), signal2);
      const coverSvgImage = svgImageCover(sheets);
      const server = new Server(this.#allowed.promise, signal2);
      const roots = new Roots(signal2);
      const onVerdict = (verdict) => this.#reportUnreadable(verdict);
      const queue = new Queue((element, verdict) => {
        if (element.localName === "image") coverSvgImage(element, verdict);
        else cover.show(element, verdict);
        onVerdict(verdict);
      }, signal2);
      const pictures = new Pictures(server, signal2);
      const parts = { queue, server, pictures, cover, guard, sheets, roots, onVerdict, signal: signal2 };
      const css = cssSurfaces(parts);
      this.#parts = parts;
      this.#css = css;
      cover.onOutgrownIcon = (element) => queue.retry(element);
      let mayHaveLeftovers = IN_FIREFOX && document.readyState !== "loading";
      roots.onSheets = (root) => {
        if (mayHaveLeftovers) removeLeftovers(root);
        this.#copyCoverInto(root);
        sheets.restore(root);
        css.onSheets(root);
      };
      roots.onAnimated = (element) => {
        this.styles.renew(element);
        css.onAnimated(element);
      };
      const surfaces = [imageSurface, linkedSurface, videoSurface, canvasSurface];
      roots.start([...surfaces.map((surface) => surface(parts)), ...css.surfaces]);
      mayHaveLeftovers = false;
      holdPrintouts(this.queues(), signal2);
      window.addEventListener("error", hushResizeNotice, { capture: true, signal: signal2 });
      window.addEventListener("dragstart", (event) => this.#hideDragged(event), { signal: signal2 });
    }
    /**
     * Changes are watched from the start, but nothing is judged before this.
     * @param {FrameState} state
     */
    proceed(state) {
      const corrected = this.state && this.state.corrections !== state.corrections;
      this.state = state;
      this.#allowed.resolve(null);
      if (!corrected) return;
      this.#css.findAll();
      this.#parts.pictures.memory.clear();
      for (const queue of this.queues()) queue.judgeAgain();
      this.#css.unsettle();
    }
    onUserSheet() {
      this.#hasUserSheet = true;
      for (const root of this.#parts.roots.all) this.#copyCoverInto(root);
    }
    stop() {
      this.#stop.abort();
      clearTimeout(this.#reportTimer);
    }
    /** @returns {Picture[]} In the page's order. */
    pictures() {
      this.#css.findAll();
      const follows = (a, b) => a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1;
      return [...this.#judged()].sort(follows);
    }
    *#judged() {
      const { backgrounds } = this.#css;
      for (const queue of this.queues()) {
        for (const element of queue.elements) {
          const verdict = queue.verdictOf(element);
          if (!verdict || verdict.outcome === "absent" || !element.isConnected) continue;
          const isPicture = queue === backgrounds.queue ? backgrounds.hasPicture(element) : verdict.outcome === "flagged" || !this.#parts.cover.isIcon(element);
          if (isPicture) yield { element, verdict, queue };
        }
      }
    }
    /** For elements that are pictures, and for those on which CSS paints one. */
    queues() {
      return [this.#parts.queue, this.#css.backgrounds.queue];
    }
    /**
     * For where Chromium's own injection of cover.css does not reach.
     * @param {Root} root
     */
    #copyCoverInto(root) {
      const inOwnDocument = (root.ownerDocument ?? root) === document;
      const reached = root === document || inOwnDocument && this.#hasUserSheet;
      this.#parts.sheets.set(root, "cover", reached ? "" : cover_default);
    }
    /** @param {DragEvent} event */
    #hideDragged(event) {
      const { queue } = this.#parts;
      const element = (
        /** @type {Element} */
        event.composedPath()[0]
      );
      if (queue.verdictOf(element) && !queue.isShown(element)) {
        event.dataTransfer?.setDragImage(new Image(), 0, 0);
      }
    }
    /**
     * Keeps the toolbar icon up to date.
     * @param {Verdict} verdict
     */
    #reportUnreadable({ outcome }) {
      const mayHaveChanged = outcome === "unreadable" || this.#reportedUnreadable;
      if (!mayHaveChanged || this.#reportTimer || document.hidden) return;
      this.#reportTimer = setTimeout(() => {
        this.#reportTimer = 0;
        const any = this.#judged().some(({ verdict }) => verdict.outcome === "unreadable");
        if (any || this.#reportedUnreadable) askWorker("unreadable", any).catch(() => {
        });
        this.#reportedUnreadable = any;
      }, 1e3);
    }
  };

  // extension/content/ports.js
  var UPDATE_MS = 300;
  var CHOSEN = { outline: "4px dashed #f59e0b", outlineOffset: "-4px" };
  var CHOSEN_AND_COVERED = {
    ...CHOSEN,
    ...HIDDEN,
    filter: "none",
    backgroundColor: "#767676"
  };
  function answerPorts(currentFilter, signal2) {
    const frame = uniqueId();
    let menu = null;
    const noteMenu = (event) => {
      if (event.isTrusted) menu = { x: event.clientX, y: event.clientY };
    };
    window.addEventListener("contextmenu", noteMenu, { capture: true, signal: signal2 });
    function keepTold(port, message) {
      let last = "";
      const tell = () => {
        const next = message();
        if (JSON.stringify(next) !== last) port.postMessage(next);
        last = JSON.stringify(next);
      };
      const timer = setInterval(
        () => chrome.runtime?.id ? tell() : clearInterval(timer),
        UPDATE_MS
      );
      port.onDisconnect.addListener(() => clearInterval(timer));
      tell();
      return tell;
    }
    function tally() {
      const counts = { frame, passed: 0, flagged: 0, waiting: 0, unreadable: 0 };
      for (const { element, verdict, queue } of currentFilter()?.pictures() ?? []) {
        if (!verdict.reason && verdict.score === void 0) continue;
        const outcome = queue.isRevealed(element) ? "passed" : verdict.outcome;
        counts[
          /** @type {Exclude<Outcome, "absent">} */
          outcome
        ] += 1;
      }
      return counts;
    }
    function rankOf({ element, queue }, pointed) {
      const { left, top: top2, right, bottom, width, height } = element.getBoundingClientRect();
      const onScreen = right > 0 && bottom > 0 && left < innerWidth && top2 < innerHeight;
      if (!onScreen || isIconSize({ width, height })) return null;
      const uncovered = queue.isShown(element) ? 2 : 0;
      if (!pointed) {
        const focused = element.matches(":hover, :focus, :focus:not(body) *");
        return uncovered + (focused && !element.matches(":root, body") ? 0 : 1);
      }
      if (!menu || menu.x < left || menu.x > right || menu.y < top2 || menu.y > bottom) return null;
      return width * height - (uncovered ? 0 : 0.5);
    }
    function offer(port) {
      const offered = /* @__PURE__ */ new Map();
      let offers = [];
      let chosen = "";
      let count = 0;
      function identify(picture) {
        const { element, queue } = picture;
        const changes = queue.changesOf(element);
        const entries = offered.get(element) ?? [];
        const current = currentFilter()?.queues();
        let entry = entries.find((one) => one.queue === queue) ?? entries.find((one) => !current?.some((live) => live === one.queue));
        if (entry?.queue === queue && entry.changes !== changes) entry.id = `${frame}/${count++}`;
        if (!entry) {
          const rank = rankOf(picture, port.name === "pointed");
          if (rank === null) return [];
          entry = { id: `${frame}/${count++}`, rank, changes, queue };
          offered.set(element, [...entries, entry]);
        }
        Object.assign(entry, { changes, queue });
        return { ...picture, id: entry.id, rank: entry.rank };
      }
      let outlined;
      function highlight() {
        const filter2 = currentFilter();
        const target = offers.find(({ id }) => id === chosen);
        if (outlined && outlined.element !== target?.element) {
          filter2?.styles.set(outlined.element, "chosen", null);
          outlined.queue.reveal(outlined.element, outlined.queue.isRevealed(outlined.element));
        }
        outlined = target;
        if (!target) return;
        const mayBeBlurred = target.queue === filter2?.queues()[0] && !target.queue.isShown(target.element);
        filter2?.styles.set(target.element, "chosen", mayBeBlurred ? CHOSEN_AND_COVERED : CHOSEN);
      }
      const tell = keepTold(port, () => {
        flushLayout();
        offers = currentFilter()?.pictures().flatMap(identify) ?? [];
        highlight();
        const candidates = offers.map(({ id, rank, verdict, element, queue }) => ({
          id,
          rank,
          verdict,
          revealed: queue.isRevealed(element)
        }));
        return (
          /** @satisfies {Offer} */
          { frame, candidates }
        );
      });
      port.onMessage.addListener((message) => {
        tell();
        if ("highlight" in message) chosen = message.highlight;
        else {
          const id = "reveal" in message ? message.reveal : message.coverAgain;
          const target = offers.find((one) => one.id === id);
          target?.queue.reveal(target.element, "reveal" in message);
        }
        tell();
      });
      port.onDisconnect.addListener(() => {
        chosen = "";
        highlight();
      });
    }
    chrome.runtime.onConnect.addListener((port) => {
      if (signal2.aborted) return;
      if (port.name === "count") keepTold(port, tally);
      else if (port.name === "pointed" || port.name === "on-screen") offer(port);
    });
  }

  // extension/content/main.js
  var STARTED = "edgeveil-started";
  var NEWEST = /* @__PURE__ */ Symbol.for("edgeveil.newest");
  var life = new AbortController();
  var { signal } = life;
  var filter = null;
  var off = new AbortController();
  var hasUserSheet = IN_FIREFOX;
  var lastQuestion = 0;
  async function insist(type) {
    for (let delay = 50; chrome.runtime?.id && !signal.aborted; delay = Math.min(2 * delay, 2e3)) {
      const answer = await askWorker(type, null).catch(() => null);
      if (answer) return signal.aborted ? null : answer;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
    return null;
  }
  function stop() {
    filter?.stop();
    filter = null;
    off.abort();
    off = new AbortController();
  }
  function restart(filtering) {
    stop();
    if (filtering) filter = new Filter(hasUserSheet);
    else switchCoverOff(off.signal);
  }
  async function refresh() {
    const question2 = ++lastQuestion;
    const state = await insist("state");
    if (!state || question2 !== lastQuestion) return;
    const outdated = filter?.state && filter.state.revision !== state.revision;
    if (outdated || state.filtering !== Boolean(filter)) restart(state.filtering);
    filter?.proceed(state);
  }
  async function reinforce() {
    hasUserSheet = Boolean((await insist("reinforce"))?.inserted);
    if (hasUserSheet) filter?.onUserSheet();
  }
  function retire() {
    if (chrome.runtime?.id && Reflect.get(globalThis, NEWEST) === life) return;
    life.abort();
    stop();
  }
  Reflect.set(globalThis, NEWEST, life);
  document.dispatchEvent(new Event(STARTED));
  document.addEventListener(STARTED, retire, { signal });
  if (!IN_FIREFOX) reinforce();
  refresh();
  restart(true);
  answerPorts(() => filter, signal);
  chrome.runtime.onMessage.addListener((message) => {
    if (message === "state-changed") refresh();
  });
  for (const type of ["prerenderingchange", "resume"]) {
    document.addEventListener(type, refresh, { signal });
  }
  window.addEventListener("pagehide", (event) => event.persisted && !filter && restart(true), {
    signal
  });
  window.addEventListener("pageshow", (event) => event.persisted && refresh(), { signal });
})();
