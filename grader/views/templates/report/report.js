/** The class's page. All that it shows is in the address, so that Back and reloading keep the place. */
function classPage() {
  // Drawing thousands of rows at each keystroke would make the search lag.
  const PAGE = 100;
  const LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ß: "ss", æ: "ae", œ: "oe", ı: "i", ħ: "h" };
  const SPELT_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa" };
  const { students, lines } = JSON.parse($("#data").textContent);
  const columns = $$("[data-sort]");
  const dialog = $("dialog");
  const isServed = Boolean($("#notice"));
  const collator = new Intl.Collator(undefined, { numeric: true });
  let listed = [];
  let drawn = null;
  let open = null;

  const swapped = (text, letters) => text.toLowerCase().replace(/[^\0-~]/g, (one) => letters[one] ?? one);
  /** Without case, accents or apostrophes, so that "dang" finds "Đặng". */
  const folded = (text) => swapped(text.replace(/['’ʼ‘ʻ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, ""), LETTERS);
  const valueOf = (student, key) => (key in student ? student[key] : student.scores[key] ?? null);
  const setting = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

  for (const student of students) {
    student.person = folded([student.name, swapped(student.name, SPELT_OUT), student.id, student.keys].join(" "));
    student.tags = folded(`${student.status} ${student.causes}`);
  }

  function members(label) {
    const list = $$("[data-rows]").find((one) => one.dataset.label === label);
    return list ? list.dataset.rows.split(" ").filter(Boolean).map((number) => students[number]) : [];
  }

  /** Part of a word is looked for in statuses only if it is in nobody's name: "Ed" is in "Graded". */
  function matching(word) {
    if (students.some((one) => one.person.includes(word))) {
      return (one) => one.person.includes(word) || one.tags.split(" ").includes(word);
    }
    return (one) => one.tags.includes(word);
  }

  function cell(student, key) {
    const value = valueOf(student, key);
    if (key === "name") {
      const id = student.id === value ? [] : [" ", element("span", "quiet", student.id)];
      return Object.assign(element("th", "", element("button", "link", value), ...id), { scope: "row" });
    }
    if (key === "status") {
      return element("td", "", element("span", ["Graded", "Pending"].includes(value) ? "quiet" : "badge", value));
    }
    if (value === null) return element("td", "quiet", "–");
    return element("td", "", element("span", key in student ? "total" : `chip ${student.tones[key] ?? ""}`, +value.toFixed(2)));
  }

  function row(student) {
    const made = element("tr", "", ...columns.map((column) => cell(student, column.dataset.sort)));
    made.dataset.open = students.indexOf(student);
    return made;
  }

  function drawTable() {
    const [key, direction] = [setting("sort") || "name", setting("down") ? -1 : 1];
    const tests = folded(setting("search")).split(/[\s,]+/).filter(Boolean).map(matching);
    listed = (setting("list") ? members(setting("list")) : students).filter((one) => tests.every((test) => test(one)));
    // Having no mark is not a low mark, so those students come last in either direction.
    listed.sort((first, second) => {
      const [a, b] = [valueOf(first, key), valueOf(second, key)];
      if (a === null || b === null) return (a === null) - (b === null);
      return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
    });
    for (const column of columns) {
      const order = direction > 0 ? "ascending" : "descending";
      column.parentElement.setAttribute("aria-sort", column.dataset.sort === key ? order : "none");
    }
    if ($("#search").value !== setting("search")) $("#search").value = setting("search");
    $("#tally").textContent = `${listed.length} of ${students.length}`;
    Object.assign($("#narrowed"), { hidden: !setting("list"), textContent: setting("list") });
    $("#rows").replaceChildren(...listed.slice(0, Number(setting("rows")) || PAGE).map(row));
    $("#more").hidden = $("#rows").rows.length === listed.length;
  }

  function neighbour(step) {
    const list = setting("among") ? members(setting("among")) : listed;
    return list.includes(open) ? list[list.indexOf(open) + step] : undefined;
  }

  function showFault() {
    const [work, fault] = [$("#work"), $("#work .fault")];
    dialog.scrollTop = 0;
    if (fault) work.scrollTop += fault.getBoundingClientRect().top - work.getBoundingClientRect().top - 160;
  }

  function drawStudent(student) {
    open = student;
    if (!student) {
      dialog.close();
      // The figures and the table behind the student's page are out of date.
      if (isServed) queue(() => view.isOutdated && location.reload());
      return;
    }
    $("#who").textContent = student.name;
    // A button that is really disabled would drop the keyboard's focus.
    $("#previous").setAttribute("aria-disabled", !neighbour(-1));
    $("#next").setAttribute("aria-disabled", !neighbour(1));
    if (!dialog.open) {
      $("#feedback").replaceChildren();
      dialog.showModal();
      $("#close").focus();
    }
    if (isServed) {
      queue(() => load(`student?${new URLSearchParams({ id: student.id })}`, $("#feedback")).then(showFault));
    } else {
      // The grader escaped these lines when it wrote them.
      $("#feedback").innerHTML = student.page.map((line) => lines[line]).join("\n");
      highlight($("#feedback"));
      showFault();
    }
  }

  function draw() {
    const table = JSON.stringify(["search", "sort", "down", "list", "rows"].map(setting));
    if (table !== drawn) drawTable();
    drawn = table;
    const student = students.find((one) => one.id === setting("student")) ?? null;
    if (student !== open) drawStudent(student);
  }

  function go(changes, isStep = false) {
    const settings = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes)) value ? settings.set(name, value) : settings.delete(name);
    const state = { ...history.state, scroll: $(".scroller").scrollTop };
    history.replaceState(state, "", isStep ? location.href : `#${settings}`);
    if (isStep) history.pushState({ ...state, openedStudent: Boolean(changes.student) }, "", `#${settings}`);
    draw();
  }

  function close() {
    if (isServed && !mayLeave()) return;
    if (history.state?.openedStudent) history.back();
    else go({ student: "", among: "" });
  }

  function step(by) {
    if (neighbour(by) && (!isServed || mayLeave())) go({ student: neighbour(by).id });
  }

  function narrow(label) {
    go({ list: label, search: "", rows: "" }, true);
    $(label ? "#narrowed" : "#search").focus({ preventScroll: true });
    $("#students").scrollIntoView();
  }

  // The second half of a double click must not land on what the first half opened.
  let wasOpen = false;
  document.addEventListener("click", (event) => {
    if (event.detail < 2) wasOpen = dialog.open;
    if (event.detail < 2 || wasOpen === dialog.open) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
  document.addEventListener("click", ({ target }) => {
    const data = target.closest("[data-open], button[data-rows], [data-sort]")?.dataset ?? {};
    if (data.open) go({ student: students[data.open].id, among: target.closest("[data-rows]")?.dataset.label }, true);
    if (data.rows) narrow(data.label);
    if (data.sort) go({ sort: data.sort, down: data.sort === (setting("sort") || "name") && !setting("down") && "1" });
    if (target === dialog || target.id === "close") close();
  });
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, pre")) return;
    if (dialog.open && event.key === "ArrowLeft") step(-1);
    if (dialog.open && event.key === "ArrowRight") step(1);
    if (!dialog.open && event.key === "/") {
      event.preventDefault();
      $("#search").focus();
    }
  });
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    close();
  });
  $("#search").addEventListener("input", () => go({ search: $("#search").value, rows: "" }));
  $("#find").addEventListener("click", () => $("#search").focus());
  $("#narrowed").addEventListener("click", () => narrow(""));
  $("#more").addEventListener("click", () => {
    const count = $("#rows").rows.length;
    go({ rows: count + PAGE });
    $("#rows").rows[count].querySelector("button").focus();
  });
  $("#previous").addEventListener("click", () => step(-1));
  $("#next").addEventListener("click", () => step(1));
  addEventListener("popstate", draw);
  draw();
  $(".scroller").scrollTop = history.state?.scroll ?? 0;
  if (setting("list") && !history.state) $("#students").scrollIntoView();
}

if ($("#data")) classPage();
