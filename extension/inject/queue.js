/** Judges elements as they come near the screen, a few at a time, and retries while it must. */
const queue = (() => {
  const AT_ONCE = 6;
  const RETRY_MS = 2000;

  /** @typedef {() => Promise<Outcome>} Job */
  /** @type {WeakMap<Element, Job>} An element's newest job: an older one's answer is dropped. */
  const jobs = new WeakMap();
  /** @type {Set<Element>} */
  const due = new Set();
  let running = 0;
  let paused = false;

  const nearScreen = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting && jobs.has(target)) {
          nearScreen.unobserve(target);
          due.add(target);
        }
      }
      advance();
    },
    { rootMargin: "100%", scrollMargin: "300px" },
  );

  function advance() {
    for (const element of due) {
      if (paused || running >= AT_ONCE) return;
      due.delete(element);
      const job = jobs.get(element);
      if (job) run(element, job);
    }
  }

  /**
   * @param {Element} element
   * @param {Job} job
   */
  async function run(element, job) {
    running += 1;
    // A message fails if the worker was stopped in the middle of it.
    const outcome = await job().catch(() => /** @type {const} */ ("waiting"));
    running -= 1;
    if (jobs.get(element) === job) {
      cover.set(element, outcome);
      if (outcome === "waiting") retryLater(element);
      else jobs.delete(element);
    }
    advance();
  }

  /** @param {Element} element */
  function retryLater(element) {
    nearScreen.observe(element);
    if (paused) return;
    paused = true;
    // An animation frame never comes in a hidden tab, so that one stops asking.
    setTimeout(() => {
      requestAnimationFrame(() => {
        paused = false;
        advance();
      });
    }, RETRY_MS);
  }

  /**
   * Cover `element` now, and forget any verdict that is on its way.
   * @param {Element} element
   */
  function cancel(element) {
    jobs.delete(element);
    due.delete(element);
    nearScreen.unobserve(element);
    cover.set(element, "waiting");
  }

  return {
    cancel,
    /**
     * @param {Element} element
     * @param {Job} job
     */
    add(element, job) {
      cancel(element);
      jobs.set(element, job);
      nearScreen.observe(element);
    },
  };
})();
