"use strict";

function download(address, figure, ending) {
  const words = figure.dataset.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["table"];
  const link = document.createElement("a");
  link.href = address;
  link.download = `${words.slice(0, 5).join("-")}.${ending}`;
  link.click();
}

function save(text, figure, ending, type) {
  download(URL.createObjectURL(new Blob([text], { type })), figure, ending);
}

// The copy event works on file:// and plain http, where navigator.clipboard is refused or absent.
function copy(button, forms) {
  const fill = (event) => {
    for (const [type, text] of Object.entries(forms)) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  button.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", fill);
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// From a CSV of the figures as shown: no cell is a formula or has a line break, and each is quoted.
function copyTable(figure, button) {
  const { title, note, shown } = figure.dataset;
  const rows = shown.trimEnd().split("\n").map((line) => line.match(/"(?:[^"]|"")*"/g));
  const element = (tag, text, style) => Object.assign(document.createElement(tag), { textContent: text, style });
  const table = element("table", "", "border-collapse: collapse");
  const [head, body, onPage] = [table.createTHead(), table.createTBody(), figure.querySelector("table").rows];
  rows.forEach((cells, at) => {
    // A word processor keeps only the styles of the cells themselves.
    const rules = (at < 2 ? "border-top: 1px solid;" : "") + (at === rows.length - 1 ? "border-bottom: 1px solid;" : "");
    const row = (at ? body : head).insertRow();
    cells.forEach((cell, column) => {
      const side = onPage[0].cells[column].matches(".words") ? "left" : "right";
      const weight = onPage[at]?.cells[column].querySelector("b") ? "font-weight: bold;" : "";
      const text = cell.slice(1, -1).replaceAll('""', '"');
      row.append(element(at ? "td" : "th", text, `${rules}${weight}text-align: ${side}; padding: 0 .5em`));
    });
  });
  const lines = rows.map((cells) => cells.map((cell) => cell.replace(/^"([^"]*)"$/, "$1")).join("\t"));
  const parts = [element("p", title, "font-weight: bold"), table, ...(note ? [element("p", note, "font-size: smaller")] : [])];
  copy(button, {
    "text/plain": [title, ...lines, note].join("\n").trimEnd(),
    "text/html": parts.map((part) => part.outerHTML).join(""),
  });
}

const actions = {
  svg: (figure) => download(figure.querySelector("img").src, figure, "svg"),
  // The byte-order mark tells Excel that the file is UTF-8.
  csv: (figure) => save("\ufeff" + figure.dataset.csv, figure, "csv", "text/csv"),
  tex: (figure) => save(figure.dataset.tex, figure, "tex", "application/x-tex"),
  copy: copyTable,
  text: (section, button) => copy(button, { "text/plain": section.querySelector(".text").innerText }),
};

document.addEventListener("click", ({ target }) => {
  actions[target.dataset?.action]?.(target.closest("figure, section"), target);
});
