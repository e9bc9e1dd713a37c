// The search, the filters and the panel. The address holds the choice, so "back" works.
// Papers' text enters the page only as text nodes, never as markup.

const COLOURS = ["#0072b2", "#e08a00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f7f7f"];
const ROWS_AT_ONCE = 100;

const byId = (id) => document.getElementById(id);
const { nodes, edges } = JSON.parse(byId("data").textContent);
const types = [...new Set(edges.map((edge) => edge.type))].sort();
const colourOf = (type) => COLOURS[Math.min(types.indexOf(type), COLOURS.length - 1)];
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s\p{Pd}]/gu, "");

const uses = new Map();
for (const { symbol } of nodes) uses.set(symbol, (uses.get(symbol) ?? 0) + 1);

for (const node of nodes) {
  node.edges = [];
  // Genes of different species may go by one name.
  node.title = uses.get(node.symbol) > 1 ? `${node.symbol} (${node.concept || "no id"})` : node.symbol;
  node.address = `#${new URLSearchParams({ gene: node.key })}`;
  node.terms = [node.symbol, node.concept, ...node.names].map(folded);
}
for (const edge of edges) {
  edge.source = nodes[edge.source];
  edge.target = nodes[edge.target];
  edge.source.edges.push(edge);
  edge.target.edges.push(edge);
  edge.colour = colourOf(edge.type);
  edge.title = `${edge.source.title} – ${edge.target.title}`;
  edge.address = `#${new URLSearchParams({ gene: edge.source.key, with: edge.target.key })}`;
}

const picture = new Picture(byId("picture"), (found) => found && (location.hash = found.address));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const rounded = (probability) => (probability > 0.99 ? "> 0.99" : probability.toFixed(2));
const link = (href, ...children) => element("a", { href }, ...children);
const outward = (href, text) => element("a", { href, target: "_blank", rel: "noopener" }, text);
const heading = (...children) => element("div", { className: "heading" }, ...children);
const title = (...children) => element("h2", {}, ...children);

// One quiet line, with dots between the parts that are not empty.
function details(...parts) {
  const separated = parts.filter(Boolean).flatMap((part) => [" · ", part]);
  return element("p", { className: "quiet" }, ...separated.slice(1));
}

function swatch(type) {
  const made = element("span", { className: "swatch", title: type });
  made.style.background = colourOf(type);
  return made;
}

function row(href, label, ...parts) {
  return element("a", { href, className: "row" }, element("b", {}, ...label), details(...parts));
}

function edgeRow(edge, label) {
  const documents = counted(edge.documentCount, "document");
  return row(edge.address, [swatch(edge.type), label], documents, rounded(edge.probability));
}

// A long list grows on demand.
function rows(items, rowOf) {
  const list = element("div", {}, ...items.slice(0, ROWS_AT_ONCE).map(rowOf));
  const rest = items.slice(ROWS_AT_ONCE);
  if (rest.length) {
    const more = element("button", { className: "more" }, `Show more (${rest.length.toLocaleString("en")} left)`);
    more.addEventListener("click", () => more.replaceWith(rows(rest, rowOf)));
    list.append(more);
  }
  return list;
}

function markedText(sentence) {
  const characters = Array.from(sentence.text); // spans count code points
  const bounds = new Set([0, characters.length, ...sentence.source.flat(), ...sentence.target.flat()]);
  const cuts = [...bounds].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, index) => {
    const text = characters.slice(start, cuts[index + 1]).join("");
    const covers = (role) => sentence[role].some(([from, to]) => from <= start && start < to);
    const roles = ["source", "target"].filter(covers);
    return roles.length ? element("mark", { className: roles.join(" ") }, text) : text;
  });
}

function quotation(sentence) {
  const address = `https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(sentence.pmid)}/`;
  const paper = sentence.pmid ? outward(address, `PMID ${sentence.pmid}`) : sentence.document;
  const about = details(paper, sentence.section, sentence.type, `probability ${rounded(sentence.probability)}`);
  return element("blockquote", {}, element("p", {}, ...markedText(sentence)), about);
}

function overview(shown) {
  const none = edges.length ? "No interaction passes the filters" : "No interaction was found";
  const size = details(shown.length ? `${counted(shown.length, "interaction")}, the best supported first` : none);
  return [heading(title("Interactions"), size), rows(shown, (edge) => edgeRow(edge, edge.title))];
}

function geneView(node, shown) {
  const isGene = /^\d+$/.test(node.concept);
  const address = `https://www.ncbi.nlm.nih.gov/gene/${node.concept}`;
  const concept = isGene ? outward(address, `NCBI Gene ${node.concept}`) : node.concept || "no id";
  const partner = (edge) => (edge.source === node ? edge.target : edge.source);
  const hidden = node.edges.length - shown.length;
  return [
    heading(
      details(link("#", "← All interactions")),
      title(node.symbol),
      details(concept, counted(shown.length, "partner"), hidden && `${hidden} more hidden by the filters`),
      details(`Written as ${node.names.join(", ")}`),
    ),
    rows(shown, (edge) => edgeRow(edge, partner(edge).title)),
  ];
}

function edgeView(edge) {
  const end = (role) => element("mark", { className: role }, link(edge[role].address, edge[role].title));
  const all = counted(edge.sentenceCount, "sentence");
  const sentences = edge.sentences.length < edge.sentenceCount ? `the best ${edge.sentences.length} of ${all}` : all;
  return [
    heading(
      details(link("#", "← All interactions")),
      title(end("source"), " – ", end("target")),
      details(edge.type, `probability ${rounded(edge.probability)}`, counted(edge.documentCount, "document"), sentences),
    ),
    ...edge.sentences.map(quotation),
  ];
}

// Whole matches come first, and then the genes with the most partners.
function matches(query) {
  const rank = (node) => (node.terms[0] === query ? 2 : Number(node.terms.includes(query)));
  const found = nodes.filter((node) => node.terms.some((term) => term.includes(query)));
  return found.sort((a, b) => rank(b) - rank(a) || b.edges.length - a.edges.length);
}

function searchView(found) {
  const geneRow = (node) => row(node.address, [node.symbol], node.concept, counted(node.edges.length, "partner"));
  return [heading(details(found.length ? counted(found.length, "gene") : "No gene matches")), rows(found, geneRow)];
}

function filtered(some) {
  const type = byId("type").value;
  const documents = Number(byId("documents").value);
  const probability = Number(byId("probability").value);
  byId("least").value = probability.toFixed(2);
  return some.filter(
    (edge) => (!type || edge.type === type) && edge.documentCount >= documents && edge.probability >= probability,
  );
}

function update() {
  const choice = new URLSearchParams(location.hash.slice(1));
  const [node, partner] = ["gene", "with"].map((name) => nodes.find(({ key }) => key === choice.get(name)));
  const edge = node?.edges.find(({ target }) => target === partner);
  const query = folded(byId("search").value);
  const shown = filtered(edges);
  let view;
  if (query) {
    const found = matches(query);
    picture.show(shown, [], found);
    view = searchView(found);
  } else if (edge) {
    picture.show(shown, [edge], [node, partner]);
    view = edgeView(edge);
  } else if (node) {
    picture.show(shown, filtered(node.edges), [node]);
    view = geneView(node, filtered(node.edges));
  } else {
    picture.show(shown, null, []);
    view = overview(shown);
  }
  byId("panel").replaceChildren(...view);
  byId("panel").scrollTop = 0;
}

function navigate() {
  byId("search").value = "";
  update();
  const around = picture.chosen.flatMap((node) => node.edges).flatMap((edge) => [edge.source, edge.target]);
  picture.fit(around.length ? around : nodes);
}

for (const type of types.filter(Boolean)) {
  byId("type").append(new Option(type, type));
  byId("legend").append(element("span", {}, swatch(type), type));
}
if (types.length < 2) byId("type").parentElement.style.display = "none";

addEventListener("hashchange", navigate);
byId("filters").addEventListener("input", update);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("search").addEventListener("input", update);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.value) byId("panel").querySelector("a.row")?.click();
});
// A link to what is chosen already changes no address, yet it must end a search.
byId("panel").addEventListener("click", (event) => {
  if (event.target.closest("a.row")?.hash === location.hash) navigate();
});
byId("closer").addEventListener("click", () => picture.zoom(1.6));
byId("further").addEventListener("click", () => picture.zoom(1 / 1.6));
byId("whole").addEventListener("click", () => picture.fit(picture.whole.nodes));
navigate();
