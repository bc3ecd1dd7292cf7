/** Saving forms, and showing the page as the server then has it without losing what is being typed. */
const view = { box: $("main"), address: location.href, isOutdated: false };
const notice = $("#notice");
const work = { last: Promise.resolve(), waiting: 0, failures: 0 };

/** One thing at a time, in the order asked. After a failure, what was typed ahead is dropped. */
function queue(job) {
  const failures = work.failures;
  document.body.setAttribute("aria-busy", ++work.waiting > 0);
  work.last = work.last
    .then(() => failures === work.failures && job())
    .catch((error) => {
      work.failures++;
      tell(error instanceof TypeError ? "Not saved: `grader review` does not answer. Is it still running?" : error.message, { isError: true });
    })
    .finally(() => document.body.setAttribute("aria-busy", --work.waiting > 0));
}

function tell(message, { edit, isError = false } = {}) {
  // Whatever lies outside an open dialog cannot be clicked.
  ($("dialog[open]") ?? document.body).append(notice);
  Object.assign(notice, { hidden: false, className: isError ? "error" : "" });
  notice.firstElementChild.textContent = message;
  Object.assign(notice.lastElementChild, { hidden: !edit, onclick: () => queue(() => undo({ edit })) });
  clearTimeout(notice.timer);
  if (!isError) notice.timer = setTimeout(() => (notice.hidden = true), 8000);
}

const fieldsOf = (box) => $$("form :is(input:not([type=hidden]), textarea)", box);
const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const isEdited = (field) => (isTicked(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
const hasDrafts = () => view.box.checkVisibility() && fieldsOf(view.box).some(isEdited);
const mayLeave = () => !hasDrafts() || confirm("Leave without saving what you typed?");

/** Show an address in a box. With `keep`, it is the same page again, so the marker's place is kept. */
async function load(address, box, { keep = false, sent = null } = {}) {
  const response = await fetch(address);
  const text = await response.text();
  const page = new DOMParser().parseFromString(text, "text/html");
  const [focused, drafts] = [document.activeElement, fieldsOf(box).filter(isEdited)];
  const folds = $$("details[id]", box).map((one) => [one.id, one.open]);
  const scroll = $("#work")?.scrollTop;
  const twin = (old) => (old.id ? document.getElementById(old.id) : null);
  // An edited form keeps the version that it was edited from, so that a conflict is still noticed.
  const versions = drafts.filter((field) => field.form !== sent).flatMap((field) => $$("[type=hidden]", field.form));
  box.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
  highlight(box);
  Object.assign(view, { box, address: response.url });
  if (keep || box.matches("main")) for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  if (!keep) return;
  for (const old of [...drafts, ...versions].filter(twin)) Object.assign(twin(old), { value: old.value, checked: old.checked });
  if ($("#work")) $("#work").scrollTop = scroll;
  twin(focused)?.focus({ preventScroll: true });
  if (focused.selectionStart) twin(focused)?.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

const refresh = (sent) => load(view.address, view.box, { keep: true, sent });

async function post(action, fields) {
  const response = await fetch(action, { method: "POST", body: new URLSearchParams(fields) });
  const reply = await response.json().catch(() => ({ message: `Not saved: ${response.statusText}. Reload the page.` }));
  view.isOutdated ||= response.ok || response.status === 409;
  return { ...reply, status: response.status };
}

async function save(form, extra = []) {
  const fields = $$("input:not([type=hidden]), textarea", form);
  const sent = fields.map((field) => [field, field.value, field.checked]);
  const reply = await post(form.getAttribute("action"), [...new FormData(form), ...extra]);
  if (reply.status === 200) {
    for (const [field, defaultValue, defaultChecked] of sent) Object.assign(field, { defaultValue, defaultChecked });
    await refresh(form);
    return tell(reply.message, reply);
  }
  if (reply.status === 409) {
    // The other marker's mark takes the place of ours. A comment is too much work to throw away.
    for (const field of $$("input", form)) Object.assign(field, { value: field.defaultValue, checked: field.defaultChecked });
    await refresh(form);
  }
  throw new Error(reply.message);
}

async function undo(fields) {
  const reply = await post("undo", fields);
  await refresh();
  if (reply.status !== 200) throw new Error(reply.message);
  tell(reply.message);
  return reply;
}

/** The page may be drawn anew before a job's turn comes, so the form is looked up then. */
const saveSoon = (id, extra) => queue(() => document.getElementById(id) && save(document.getElementById(id), extra));

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  saveSoon(event.target.id, button?.name ? [[button.name, button.value]] : []);
});
document.addEventListener("change", ({ target }) => {
  if (isTicked(target) && target.form?.matches(".instant")) saveSoon(target.form.id);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
addEventListener("beforeunload", (event) => hasDrafts() && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload());
// Another tab or another marker may have decided something meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && (!$("#data") || $("dialog[open]"))) queue(refresh);
});
