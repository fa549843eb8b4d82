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
function copyTable({ dataset }, button) {
  const rows = dataset.shown.trimEnd().split("\n").map((line) => line.match(/"(?:[^"]|"")*"/g));
  const table = document.createElement("table");
  for (const cells of rows) {
    const row = table.insertRow();
    for (const cell of cells) row.insertCell().textContent = cell.slice(1, -1).replaceAll('""', '"');
  }
  const lines = rows.map((cells) => cells.map((cell) => cell.replace(/^"([^"]*)"$/, "$1")).join("\t"));
  copy(button, { "text/plain": lines.join("\n"), "text/html": table.outerHTML });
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
