"use strict";
// The page is complete without this script, which only folds and filters it.
document.documentElement.classList.add("scripted");

document.addEventListener("DOMContentLoaded", () => {
  const FEW_NODES = 5;
  const byId = (id) => document.getElementById(id);
  const form = byId("filters");
  const { text, verdict, cause } = form.elements;
  const nodes = [...document.querySelectorAll("tbody.node")];
  const shown = () => nodes.filter((node) => !node.hidden);
  const buttonOf = (node) => node.querySelector(".row button");
  const isOpen = (node) => node.classList.contains("open");
  const needsAttention = (node) => !["certified", "ok"].includes(node.dataset.verdict);

  function buildDetails(node) {
    const source = node.querySelector("noscript");
    if (source) source.parentElement.innerHTML = source.textContent;
  }

  function setOpen(someNodes, open) {
    for (const node of someNodes) {
      if (open) buildDetails(node);
      node.classList.toggle("open", open);
      buttonOf(node).setAttribute("aria-expanded", open);
    }
    byId("toggle-all").textContent = shown().some(isOpen) ? "Close all" : "Open all";
  }

  function matches(node, words) {
    const name = node.dataset.name.toLowerCase();
    const hasVerdict = verdict.value === "attention" ? needsAttention(node) : node.dataset.verdict === verdict.value;
    return (
      (!words.length || words.some((word) => name.includes(word))) &&
      (!verdict.value || hasVerdict) &&
      (!cause.value || node.dataset.causes.split(" ").includes(cause.value))
    );
  }

  function applyFilters() {
    const words = text.value.toLowerCase().split(/[\s,]+/).filter(Boolean);
    let sectionHasNodes = false;
    for (const body of [...byId("matrix").tBodies].reverse()) {
      const isNode = body.classList.contains("node");
      body.hidden = isNode ? !matches(body, words) : !sectionHasNodes;
      sectionHasNodes = isNode && (sectionHasNodes || !body.hidden);
    }
    const count = shown().length;
    const total = `${nodes.length.toLocaleString("en")} ${nodes.length === 1 ? "node" : "nodes"}`;
    byId("shown").textContent = count === nodes.length ? total : `${count.toLocaleString("en")} of ${total}`;
    byId("no-match").hidden = count > 0;
    setOpen([], false);
  }

  function filterByCause(value) {
    form.reset();
    cause.value = value;
    applyFilters();
  }

  function reveal(hash) {
    const node = byId(hash.slice(1));
    if (!nodes.includes(node)) return;
    if (node.hidden) filterByCause("");
    setOpen([node], true);
    node.scrollIntoView();
    buttonOf(node).focus({ preventScroll: true });
  }

  // The clipboard API is missing on a page served over plain HTTP, where the copy command still works.
  function copyNames() {
    const names = shown().map((node) => node.dataset.name);
    const supply = (event) => {
      event.clipboardData.setData("text/plain", names.join(","));
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    byId("copy").textContent = copied ? "Copied" : "Not copied";
    setTimeout(() => (byId("copy").textContent = "Copy names"), 1500);
  }

  function moveFocus(node, key) {
    const visible = shown();
    const here = visible.indexOf(node);
    const target = visible[{ ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: visible.length - 1 }[key]];
    if (target) buttonOf(target).focus();
    return Boolean(target);
  }

  form.addEventListener("input", applyFilters);
  form.addEventListener("change", applyFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => filterByCause(""));
  byId("toggle-all").addEventListener("click", () => setOpen(shown(), !shown().some(isOpen)));
  byId("copy").addEventListener("click", copyNames);
  window.addEventListener("beforeprint", () => shown().filter(needsAttention).forEach(buildDetails));
  window.addEventListener("hashchange", () => reveal(location.hash));

  document.addEventListener("click", ({ target }) => {
    const node = target.closest(".row")?.parentElement;
    if (node) setOpen([node], !isOpen(node));
    if (target.matches(".hosts a") && target.hash === location.hash) setTimeout(reveal, 0, target.hash);
    if (target.dataset.cause) {
      filterByCause(target.dataset.cause);
      byId("nodes-heading").scrollIntoView();
      byId("nodes-heading").focus();
    }
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "/" && target !== text) {
      text.focus();
      event.preventDefault();
    } else if (key === "Escape") {
      filterByCause("");
    } else if (target.matches(".row button") || (target === text && key === "ArrowDown")) {
      if (moveFocus(target.closest(".node"), key)) event.preventDefault();
    }
  });

  if (nodes.length <= FEW_NODES) setOpen(nodes.length === 1 ? nodes : nodes.filter(needsAttention), true);
  reveal(location.hash);
});
