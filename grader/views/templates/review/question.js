/** Marking one question from the keyboard. Each key is saved at once. */
function questionPage() {
  // A failure drops the keys that are waiting, so the count holds only until the next one.
  let waitingKeys = { count: 0, failures: 0 };
  const form = () => $("#marking form");
  const isTyping = () => document.activeElement.matches("textarea, input[type=text]");
  const saveDraft = () => form() && fieldsOf($("#marking")).some(isEdited) && save(form());

  async function visit(address) {
    await saveDraft();
    await load(address, $("main"));
    if (view.address !== location.href) history.pushState(null, "", view.address);
    scrollTo(0, 0);
  }

  /** A mark that owes nothing to the rubric. */
  function give(points) {
    for (const item of $$("[name=item]", form())) item.checked = false;
    form().elements.score.value = points;
    return save(form());
  }

  function toggle(item) {
    const { score } = form().elements;
    // An item that adds points replaces a mark that was given outright.
    if (!$("#marking [name=item]:checked") && item.dataset.points > 0) score.value = "";
    item.checked = !item.checked;
    return save(form());
  }

  async function undoLast() {
    const address = new URL(location.href);
    const { answer } = await undo({ question: address.searchParams.get("name") });
    if (!answer) return;
    address.searchParams.set("answer", answer);
    await visit(address);
  }

  function press(key) {
    // These keys were typed while the key that opened the field was still waiting its turn.
    if (isTyping() && key.length === 1) return document.activeElement.setRangeText(key, 1e9, 1e9, "end");
    if (key.toLowerCase() === "u") return undoLast();
    const target = $$("[data-key]").find((one) => one.dataset.key === (key.length > 1 ? key : key.toLowerCase()));
    if (!target || target.disabled) return;
    if (target.href) return visit(target.href);
    if (target.name === "item") return toggle(target);
    if ("give" in target.dataset) return give(target.dataset.give);
    return target.matches("button") ? save(form()) : target.focus();
  }

  /** Whether a key is a command, and not the browser's or a field's. */
  function isOurs({ key, target, shiftKey }) {
    // Behind a key that is waiting, all must wait, or they would arrive out of order.
    if (waitingKeys.failures === work.failures && waitingKeys.count) return /^(.|Enter|ArrowLeft|ArrowRight)$/.test(key);
    if (isTyping()) return key === "Enter" && !shiftKey && target.form === form();
    return key === "Enter" ? !target.matches("a, button, summary") : /^(\S|ArrowLeft|ArrowRight)$/.test(key);
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.blur();
    if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing || !isOurs(event)) return;
    event.preventDefault();
    // A key that is held down must not run through the class.
    if (event.repeat) return;
    if (waitingKeys.failures !== work.failures) waitingKeys = { count: 0, failures: work.failures };
    waitingKeys.count++;
    queue(async () => {
      await press(event.key);
      waitingKeys.count--;
    });
  });
  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[data-key], button[data-give]");
    if (!target || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    queue(() => (target.href ? visit(target.href) : give(target.dataset.give)));
  });
  document.addEventListener("change", ({ target }) => {
    if (target.form === form() && !isTicked(target)) queue(saveDraft);
  });
  addEventListener("popstate", () => queue(async () => {
    await saveDraft();
    await load(location.href, $("main"));
  }));
}

if ($("#marking")) questionPage();
