// What the reader does. Only some of the matching rows are in the document, which keeps a large fleet quick.
document.documentElement.classList.add("scripted");

document.addEventListener("DOMContentLoaded", () => {
  const FEW_NODES = 5;
  const ROWS_AT_A_TIME = 100;
  const nodes = new Nodes();
  const form = byId("filters");
  const { text, verdict, cause } = form.elements;
  const filters = () => ({ text: text.value, verdict: verdict.value, cause: cause.value });
  const buttonOf = (node) => nodes.rowOf(node).querySelector(".row button");
  let open = new Set();
  let rowLimit = ROWS_AT_A_TIME;
  let matching = [];
  let shown = [];

  function drawRows(someNodes) {
    const bodies = someNodes.flatMap((node, position) => {
      const startsSection = node.heading !== someNodes[position - 1]?.heading;
      return startsSection ? [nodes.sectionRow(node.heading), nodes.rowOf(node)] : [nodes.rowOf(node)];
    });
    const fragment = document.createDocumentFragment();
    bodies.forEach((body) => fragment.append(body));
    byId("matrix").replaceChildren(byId("matrix").tHead, fragment);
  }

  function drawOpenState() {
    for (const node of shown) {
      node.row.classList.toggle("open", open.has(node));
      buttonOf(node).setAttribute("aria-expanded", open.has(node));
      if (open.has(node)) nodes.fill(node);
    }
    byId("toggle-all").textContent = shown.some((node) => open.has(node)) ? "Close all" : "Open all";
  }

  function draw() {
    matching = nodes.matching(filters());
    const wanted = matching.filter((node, position) => position < rowLimit || open.has(node));
    // Drawing the same rows again would lose the focus, and a click that has begun.
    if (wanted.length !== shown.length || wanted.some((node, position) => node !== shown[position])) drawRows(wanted);
    shown = wanted;
    drawOpenState();
    const total = counted(nodes.all.length, "node");
    byId("shown").textContent = matching.length === nodes.all.length ? total : `${matching.length.toLocaleString("en")} of ${total}`;
    byId("no-match").hidden = matching.length > 0;
    // An empty --limit means every host.
    byId("copy").disabled = byId("toggle-all").disabled = !matching.length;
    byId("more").hidden = shown.length === matching.length;
    byId("more").firstChild.textContent = `${counted(matching.length - shown.length, "more node")}.`;
  }

  function say(sentences) {
    byId("message").textContent = sentences.join(" ");
    byId("message").hidden = !sentences.length;
  }

  function whyMissing(name) {
    return nodes.absent.has(name) ? `${name} took no part in this run.` : `This report has no node called ${name}.`;
  }

  function update() {
    draw();
    const absent = nodes.wordsOf(text.value).filter((word) => nodes.absent.has(word));
    say(absent.length > 3 ? [`${absent.length} of these nodes took no part in this run.`] : absent.map(whyMissing));
    const opened = [...open].filter((node) => shown.includes(node));
    const allOpen = opened.length > FEW_NODES && opened.length === shown.length;
    writeAddress({ ...filters(), rows: rowLimit > ROWS_AT_A_TIME && rowLimit, allOpen, open: opened });
  }

  function filtersChanged() {
    rowLimit = ROWS_AT_A_TIME;
    update();
  }

  function filterByCause(value) {
    form.reset();
    cause.value = value;
    filtersChanged();
  }

  function showMore() {
    const next = matching[rowLimit];
    rowLimit += ROWS_AT_A_TIME;
    update();
    buttonOf(next).focus();
  }

  function followAddress() {
    const state = readAddress(nodes);
    const problems = state.unknown.map(whyMissing);
    text.value = state.text;
    for (const select of [verdict, cause]) {
      select.value = state[select.name];
      if (select.selectedIndex >= 0) continue;
      problems.push(`No node in this report has the ${select.name} ${state[select.name]}, so that filter is off.`);
      select.value = "";
    }
    rowLimit = Math.max(ROWS_AT_A_TIME, state.rows);
    open = new Set(state.allOpen ? nodes.matching(filters()).slice(0, rowLimit) : state.open);
    if (!location.hash && nodes.all.length <= FEW_NODES) {
      open = new Set(nodes.all.filter((node) => node.needsAttention || nodes.all.length === 1));
    }
    draw();
    say(problems);
    const last = state.open.findLast((node) => shown.includes(node));
    if (last && !problems.length) reveal(last);
    else if (problems.length || state.text || state.verdict || state.cause) byId("nodes").scrollIntoView();
  }

  async function reveal(node) {
    buttonOf(node).focus({ preventScroll: true });
    await nodes.fill(node);
    node.row.scrollIntoView();
  }

  function moveFocus(node, key) {
    const here = shown.indexOf(node);
    const target = shown[{ ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: shown.length - 1 }[key]];
    if (target) buttonOf(target).focus();
    else if (key === "ArrowDown" && shown.length < matching.length) showMore();
    else return false;
    return true;
  }

  form.addEventListener("input", filtersChanged);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => filterByCause(""));
  byId("more").querySelector("button").addEventListener("click", showMore);
  byId("copy").addEventListener("click", () => copy(matching.map((node) => node.name).join(","), byId("copy")));
  byId("toggle-all").addEventListener("click", () => {
    open = new Set(shown.some((node) => open.has(node)) ? [] : shown);
    update();
  });
  // A link to a code's meaning only scrolls. The filters and the open nodes stay.
  window.addEventListener("hashchange", () => linkedMeaning() || followAddress());
  window.addEventListener("beforeprint", () => {
    shown = matching;
    drawRows(shown);
    shown.filter((node) => node.needsAttention).forEach((node) => nodes.fill(node));
  });
  window.addEventListener("afterprint", draw);

  document.addEventListener("click", ({ target }) => {
    const node = target.closest(".row") && nodes.nodeOf(target);
    if (node) {
      if (!open.delete(node)) open.add(node);
      update();
    }
    if (target.matches(".hosts a") && target.hash === location.hash) followAddress();
    if (target.dataset.cause) {
      filterByCause(target.dataset.cause);
      byId("nodes").scrollIntoView();
      byId("nodes-heading").focus({ preventScroll: true });
    }
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "/" && target !== text) {
      byId("nodes").scrollIntoView();
      text.focus({ preventScroll: true });
      event.preventDefault();
    } else if (key === "Escape") {
      filterByCause("");
    } else if (target.matches(".row button") || (target === text && key === "ArrowDown")) {
      if (moveFocus(nodes.nodeOf(target), key)) event.preventDefault();
    }
  });

  addCopyButtons(document.body);
  drawRows([]);
  followAddress();
  linkedMeaning()?.scrollIntoView();
  nodes.unpackThoseThatNeedAttention();
});
