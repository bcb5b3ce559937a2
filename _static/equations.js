// Draws the equations with the copy of KaTeX beside this file, so that the site needs no CDN.
addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll(".math:not(:has(.katex))")) {
    const tex = element.textContent.trim().slice(2, -2); // without Sphinx's \( \) or \[ \]
    katex.render(tex, element, { displayMode: element.tagName === "DIV" });
  }
});
