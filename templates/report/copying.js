// The clipboard API is missing on a page served over plain HTTP, where the copy command still works.
function copy(text, button) {
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const result = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", supply);
  button.dataset.result = byId("announcement").textContent = result;
  setTimeout(() => {
    delete button.dataset.result;
    byId("announcement").textContent = "";
  }, 1500);
}

// The style sheet gives a button its word, so that the word is no part of a sentence that the reader selects.
function addCopyButtons(parent) {
  for (const code of parent.querySelectorAll("code")) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "copy control";
    button.setAttribute("aria-label", `Copy ${code.textContent}`);
    button.addEventListener("click", () => copy(code.textContent, button));
    code.after(button);
  }
}
