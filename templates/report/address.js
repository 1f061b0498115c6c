// The filters and the open nodes, kept after the # of the page's address: #node-db1&name=db&verdict=failed
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const linkedMeaning = () => (location.hash.startsWith("#meaning-") ? byId(location.hash.slice(1)) : null);

// A link may name a node as its file does, or as the inventory does.
function readAddress(nodes) {
  const state = { text: "", verdict: "", cause: "", rows: 0, allOpen: false, open: [], unknown: [] };
  const find = (name) => nodes.byStem.get(name) ?? nodes.byName.get(decoded(name)) ?? nodes.byName.get(name);
  const hash = location.hash.slice(1);
  const isOneLink = hash.startsWith("node-") && find(hash.slice("node-".length));
  for (const part of isOneLink ? [hash] : hash.split("&")) {
    if (part.startsWith("node-")) {
      const name = part.slice("node-".length);
      if (find(name)) state.open.push(find(name));
      else state.unknown.push(decoded(name));
      continue;
    }
    const [key, ...rest] = part.split("=");
    const value = decoded(rest.join("="));
    if (key === "name") state.text = value;
    if (key === "verdict" || key === "cause") state[key] = value;
    if (key === "rows") state.rows = Number(value) || 0;
    if (key === "open") state.allOpen = value === "all";
  }
  return state;
}

function writeAddress({ text, verdict, cause, rows, allOpen, open }) {
  const fields = Object.entries({ name: text, verdict, cause, rows, open: allOpen && "all" });
  const parts = [
    ...(allOpen ? [] : open.map((node) => `node-${node.stem}`)),
    ...fields.filter(([, value]) => value).map(([key, value]) => `${key}=${encodeURIComponent(value)}`),
  ];
  const address = location.href.split("#")[0] + (parts.length ? `#${parts.join("&")}` : "");
  try {
    if (address !== location.href) history.replaceState(null, "", address);
  } catch {
    // A sandboxed frame, or too many changes in a row. The page works without its address.
  }
}
