"use strict";

// Drawing thousands of rows at each keystroke would make the search lag.
const PAGE = 100;
const $ = (selector) => document.querySelector(selector);
const { students, lines } = JSON.parse($("#data").textContent);
const columns = [...document.querySelectorAll("[data-sort]")];
const dialog = $("dialog");
const collator = new Intl.Collator(undefined, { numeric: true });
const view = { key: "name", direction: 1, only: null, listed: [], open: null };

/** Text without case or accents, so that "etudiant" finds "Étudiant". */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const valueOf = (student, key) => (key in student ? student[key] : student.scores[key]);

students.forEach((student, number) => {
  student.number = number;
  student.terms = folded([student.name, student.id, student.status, student.terms].join(" "));
});

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function cell(student, key) {
  const value = valueOf(student, key);
  if (key === "name") {
    const button = element("button", "link", value);
    const id = student.id === value ? [] : [" ", element("span", "quiet", student.id)];
    return Object.assign(element("th", "", button, ...id), { scope: "row" });
  }
  if (key === "status") {
    return element("td", "", element("span", value === "Graded" ? "quiet" : "badge", value));
  }
  if (value === null) return element("td", "quiet", "–");
  const outcome = student.outcomes[key];
  return element("td", "", element("span", outcome ? `chip ${outcome}` : "total", +value.toFixed(2)));
}

function row(student) {
  const made = element("tr", "", ...columns.map((column) => cell(student, column.dataset.sort)));
  made.dataset.open = student.number;
  return made;
}

/** Having no mark is not a low mark, so those students come last in either direction. */
function compare(first, second) {
  const [a, b] = [valueOf(first, view.key), valueOf(second, view.key)];
  if (a === null || b === null) return (a === null) - (b === null);
  return view.direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

function drawMore() {
  const body = $("tbody");
  const added = view.listed.slice(body.rows.length, body.rows.length + PAGE).map(row);
  body.append(...added);
  $("#more").hidden = body.rows.length === view.listed.length;
  return added;
}

function draw() {
  const words = folded($("#search").value).split(/\s+/);
  view.listed = students
    .filter((student) => !view.only || view.only.has(student.number))
    .filter((student) => words.every((word) => student.terms.includes(word)))
    .sort(compare);
  const order = view.direction > 0 ? "ascending" : "descending";
  for (const column of columns) {
    column.parentElement.setAttribute("aria-sort", column.dataset.sort === view.key ? order : "none");
  }
  $("#tally").textContent = `${view.listed.length} of ${students.length}`;
  $("#narrowed").hidden = !view.only;
  $("tbody").replaceChildren();
  drawMore();
}

function sortBy(key) {
  view.direction = key === view.key ? -view.direction : 1;
  view.key = key;
  draw();
}

function narrow(numbers, label) {
  view.only = numbers && new Set(numbers.split(" ").map(Number));
  $("#narrowed").textContent = label;
  $("#search").value = "";
  draw();
  $(view.only ? "#narrowed" : "#search").focus({ preventScroll: true });
  $("#students").scrollIntoView();
}

function neighbour(step) {
  const place = view.listed.indexOf(view.open);
  return place < 0 ? undefined : view.listed[place + step];
}

function show(student) {
  if (!student) return;
  view.open = student;
  $("#who").textContent = student.name;
  // The grader escaped these lines when it wrote them.
  $("#feedback").innerHTML = student.feedback.map((line) => lines[line]).join("\n");
  // A button that is really disabled would drop the keyboard's focus.
  $("#previous").setAttribute("aria-disabled", !neighbour(-1));
  $("#next").setAttribute("aria-disabled", !neighbour(1));
  if (!dialog.open) {
    dialog.showModal();
    $("#close").focus();
  }
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("[data-open], [data-rows], [data-sort]")?.dataset ?? {};
  if (data.open) show(students[data.open]);
  if (data.rows) narrow(data.rows, data.label);
  if (data.sort) sortBy(data.sort);
  if (target === dialog || target.id === "close") dialog.close();
});
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (dialog.open && step) show(neighbour(step));
  if (!dialog.open && event.key === "/" && event.target !== $("#search")) {
    event.preventDefault();
    $("#search").focus();
  }
});
$("#search").addEventListener("input", draw);
$("#narrowed").addEventListener("click", () => narrow(null, ""));
$("#more").addEventListener("click", () => drawMore()[0].querySelector("button").focus());
$("#previous").addEventListener("click", () => show(neighbour(-1)));
$("#next").addEventListener("click", () => show(neighbour(1)));
draw();
