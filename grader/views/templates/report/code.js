"use strict";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Colouring a whole class when the report is written would take longer than grading it.
const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>(?:\b[rbfuRBFU]{1,2})?(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?))/,
    /(?<defined>(?<=\b(?:def|class) )\w+)/,
    /(?<keyword>\b(?:and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)\b)/,
    /(?<number>\b(?:True|False|None)\b|\d[\w.]*)/,
    /\w+|[^\w#"']+/,
  ].map((part) => part.source).join("|"),
  "g",
);

function highlight(within) {
  for (const pre of $$("pre.code:not(.coloured), .mlg-answer pre:not(.coloured)", within)) {
    const lines = [element("span", "line")];
    for (const { 0: text, groups } of pre.textContent.replace(/\n$/, "").matchAll(TOKEN)) {
      const kind = Object.keys(groups).find((name) => groups[name]);
      text.split("\n").forEach((part, index) => {
        if (index) lines.push(element("span", "line"));
        lines.at(-1).append(kind ? element("span", kind, part) : part);
      });
    }
    const faults = JSON.parse(pre.dataset.faults ?? "{}");
    const shared = new Set(pre.dataset.shared?.split(" "));
    pre.replaceChildren();
    lines.forEach((line, index) => {
      line.dataset.number = Number(pre.dataset.first ?? 1) + index;
      const exercises = faults[line.dataset.number];
      if (exercises) line.classList.add("fault");
      // Where no faulty line is known, the scorecard points at the definition.
      if (exercises && /^\s*(def|class) /.test(line.textContent)) line.classList.add("somewhere");
      if (exercises?.length) line.dataset.exercises = exercises.join(", ");
      if (shared.has(line.dataset.number)) line.classList.add("shared");
      pre.append(line);
    });
    pre.classList.add("code", "coloured");
  }
}

highlight(document);
