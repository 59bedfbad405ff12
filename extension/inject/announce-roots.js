// Runs in the page's own world. Attaching a shadow root causes no mutation, so roots.js is told.

Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(attachShadow, /** @type {Element} */ host, parameters) {
    const root = Reflect.apply(attachShadow, host, parameters);
    host.dispatchEvent(new Event("edgeveil-shadow-root"));
    return root;
  },
});
