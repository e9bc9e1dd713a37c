// The picture of the network: drawing, moving, zooming, and finding what lies under the pointer.

const INK = "#1c2430";
const BACKGROUND = "#f6f8fa";
const MOST_LABELS = 110;

class Picture {
  // `onPick` is called with the node or the edge that was clicked, or with null.
  constructor(canvas, onPick) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.whole = this.focus = { nodes: [], edges: [] };
    this.chosen = [];
    this.view = { x: 0, y: 0, scale: 1 }; // the point in the middle, and pixels a unit
    this.listen(onPick);
    new ResizeObserver(() => this.fit(this.framed ?? [])).observe(canvas);
  }

  // Draw the edges of `focus` over a faint copy of all `edges`, with the `chosen` nodes marked.
  show(edges, focus, chosen) {
    const withNodes = (some, more) => {
      const nodes = new Set([...more, ...some.flatMap((edge) => [edge.source, edge.target])]);
      return { edges: some, nodes: [...nodes].sort((a, b) => b.edges.length - a.edges.length) };
    };
    this.whole = withNodes(edges, []);
    this.focus = focus ? withNodes(focus, chosen) : this.whole;
    this.chosen = chosen;
    this.redraw();
  }

  fit(nodes) {
    this.framed = nodes;
    this.width = this.canvas.clientWidth;
    this.height = this.canvas.clientHeight;
    if (nodes.length) {
      const xs = nodes.map((node) => node.x).sort((a, b) => a - b);
      const ys = nodes.map((node) => node.y).sort((a, b) => a - b);
      const across = Math.max(this.width - 140, 50) / (xs.at(-1) - xs[0]);
      const down = Math.max(this.height - 110, 50) / (ys.at(-1) - ys[0]);
      const scale = Math.min(across, down, 90);
      this.view = { x: (xs[0] + xs.at(-1)) / 2, y: (ys[0] + ys.at(-1)) / 2, scale };
    }
    this.redraw();
  }

  // The point at (left, top) stays where it is.
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const scale = Math.min(Math.max(this.view.scale * factor, 0.2), 600);
    const change = 1 / this.view.scale - 1 / scale;
    this.view.x += (left - this.width / 2) * change;
    this.view.y += (top - this.height / 2) * change;
    this.view.scale = scale;
    this.redraw();
  }

  left(node) {
    return (node.x - this.view.x) * this.view.scale + this.width / 2;
  }

  top(node) {
    return (node.y - this.view.y) * this.view.scale + this.height / 2;
  }

  radius(node) {
    const size = Math.min(Math.max(this.view.scale / 16, 0.4), 1.3);
    return size * Math.min(2.6 + 1.1 * Math.sqrt(node.edges.length), 14);
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas, context } = this;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    if (this.focus !== this.whole) {
      this.drawEdges(this.whole.edges, 0.12);
      this.drawNodes(this.whole.nodes, "#d0d6de");
    }
    this.drawEdges(this.focus.edges, 0.8);
    this.drawNodes(this.focus.nodes, "#62748c");
    this.drawNodes(this.chosen, "#c2255c");
    this.drawLabels([...this.chosen, ...this.focus.nodes]);
  }

  drawEdges(edges, opacity) {
    const { context } = this;
    // A crowd of lines is drawn thinner and fainter, until zooming spreads it out.
    const room = Math.min(1, Math.max(this.view.scale / 30, 24 / Math.sqrt(edges.length)));
    context.globalAlpha = opacity * Math.max(room, 0.25);
    for (const edge of edges) {
      context.strokeStyle = edge.colour;
      context.lineWidth = Math.max(1, room * Math.min(1.3 + Math.log2(edge.documentCount), 6));
      context.beginPath();
      context.moveTo(this.left(edge.source), this.top(edge.source));
      context.lineTo(this.left(edge.target), this.top(edge.target));
      context.stroke();
    }
    context.globalAlpha = 1;
  }

  drawNodes(nodes, colour) {
    const { context } = this;
    context.fillStyle = colour;
    for (const node of nodes) {
      context.beginPath();
      context.arc(this.left(node), this.top(node), this.radius(node), 0, 2 * Math.PI);
      context.fill();
    }
  }

  // Earlier nodes come first, and a label that would cover another is left out.
  drawLabels(nodes) {
    const { context } = this;
    context.font = "600 12px system-ui, sans-serif";
    context.textAlign = "center";
    context.lineJoin = "round";
    context.lineWidth = 3;
    context.strokeStyle = BACKGROUND;
    context.fillStyle = INK;
    const placed = [];
    for (const node of nodes) {
      const x = this.left(node);
      const y = this.top(node) - this.radius(node) - 4;
      if (x < 0 || y < 0 || x > this.width || y > this.height) continue;
      const label = node.symbol.length > 24 ? `${node.symbol.slice(0, 23)}…` : node.symbol;
      const half = (node.labelWidth ??= context.measureText(label).width) / 2 + 4;
      const covers = (other) => Math.abs(other.y - y) < 16 && Math.abs(other.x - x) < other.half + half;
      if (placed.some(covers)) continue;
      context.strokeText(label, x, y);
      context.fillText(label, x, y);
      if (placed.push({ x, y, half }) === MOST_LABELS) break;
    }
  }

  under(left, top) {
    const toNode = (node) => Math.hypot(this.left(node) - left, this.top(node) - top) - this.radius(node);
    const toEdge = ({ source, target }) => {
      const [x, y] = [left - this.left(source), top - this.top(source)];
      const [dx, dy] = [this.left(target) - this.left(source), this.top(target) - this.top(source)];
      const along = Math.min(Math.max((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
      return Math.hypot(x - along * dx, y - along * dy);
    };
    const nearest = (items, distanceTo) => {
      let best = null;
      let least = 4;
      for (const item of items) {
        const distance = distanceTo(item);
        if (distance < least) [best, least] = [item, distance];
      }
      return best;
    };
    const { focus, whole } = this;
    return nearest(focus.nodes, toNode) ?? nearest(focus.edges, toEdge) ?? nearest(whole.nodes, toNode);
  }

  listen(onPick) {
    const { canvas } = this;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      drag = { left: event.offsetX, top: event.offsetY, x: this.view.x, y: this.view.y, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!drag) {
        const found = this.under(event.offsetX, event.offsetY);
        canvas.style.cursor = found ? "pointer" : "";
        canvas.title = found?.title ?? "";
        return;
      }
      const [dx, dy] = [event.offsetX - drag.left, event.offsetY - drag.top];
      drag.moved ||= Math.hypot(dx, dy) > 4;
      if (!drag.moved) return;
      this.view.x = drag.x - dx / this.view.scale;
      this.view.y = drag.y - dy / this.view.scale;
      this.redraw();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag && !drag.moved) onPick(this.under(event.offsetX, event.offsetY));
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => (drag = null));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    }, { passive: false });
  }
}

