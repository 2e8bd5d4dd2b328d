// The step viewer. encoding.py makes its data: steps, each of which changes some named tables of texts.
// Whatever comes from the run is put on the page as text nodes, never as markup.
(() => {
  const WINDOW = 36;
  const MOST_BUFFERS = 8;
  const MOST_HISTORY = 60;
  const THREAD_STATES = {
    new: ["·", "not started"],
    active: ["▶", "running"],
    running: ["▷", "ready to go on"],
    waiting: ["‖", "waiting at a barrier"],
    warp: ["≈", "waiting for its warp"],
    returned: ["✓", "returned"],
    faulted: ["✕", "stopped by a fault"],
  };

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children.flat().filter((child) => child || child === 0));
    return element;
  }

  function button(className, content, title, action) {
    const element = make("button", className, content);
    element.type = "button";
    if (title) element.title = element.ariaLabel = title;
    element.onclick = action;
    return element;
  }

  const prose = (text) => text.split("`").map((part, index) => index % 2 ? make("code", "", part) : part);
  const product = (sizes) => sizes[0] * sizes[1] * sizes[2];
  const clamp = (number, low, high) => Math.max(low, Math.min(number, high));

  function coordinates(number, [x, y, z]) {
    const parts = [number % x, Math.floor(number / x) % y, Math.floor(number / x / y)];
    return y * z === 1 ? `${number}` : `(${parts.slice(0, z > 1 ? 3 : 2).join(", ")})`;
  }

  // A cell has room for six characters or so. Its whole value is in its tooltip and its history.
  function brief(text) {
    if (/^-?\d{4,}\.0$/.test(text) && text.length <= 9) return text.slice(0, -2);
    if (text.length <= 6 || !/^-?\d+(\.\d+)?(e.*)?$/.test(text) || /^-?\d+$/.test(text)) return text;
    const number = Number(text), size = Math.abs(number);
    return size >= 1e6 || size < 1e-3 ? number.toExponential(0) : number.toFixed(clamp(4 - size.toFixed().length, 0, 3));
  }

  function readUse([how, buffer, cell, text, isStray = false, last = null, row = null]) {
    const covers = (other) =>
      last === null ? other === cell : other >= cell && other <= last && (!row || (other - cell) % row[1] < row[0]);
    return { how, buffer, cell, text, isStray, last, covers };
  }

  // The state of the run after any step.
  class Player {
    constructor(steps) {
      this.steps = steps;
      this.position = Infinity;
    }

    seek(position) {
      if (position < this.position) Object.assign(this, { position: -1, tables: {} });
      while (this.position < position) {
        const step = this.steps[++this.position];
        for (const [name, otherwise] of Object.entries(step.refills ?? {})) this.tables[name] = { otherwise };
        for (const [name, changes] of Object.entries(step.changes ?? {})) {
          Object.assign(this.tables[name] ??= {}, changes);
        }
      }
    }

    table(name) {
      return this.tables[name] ?? {};
    }

    cell(buffer, cell) {
      const cells = this.table(`m${buffer}`);
      return cells[cell] ?? cells.otherwise ?? "?";
    }
  }

  class Viewer {
    constructor(data) {
      this.data = data;
      this.steps = data.steps;
      for (const step of this.steps) step.uses = (step.uses ?? []).map(readUse);
      this.player = new Player(this.steps);
      this.thread = 0;
      this.cell = null;
      this.starts = {}; // the first cell in view, for each buffer
      this.build();
      const [, position, cell] = data.moments[0] ?? [null, 0, null];
      this.go(position, cell);
    }

    get step() {
      return this.steps[this.player.position];
    }

    get scene() {
      return this.data.scenes[this.step.scene];
    }

    build() {
      const isOwn = (step) => step.thread === undefined ? step.kind !== "barrier" : step.thread === this.thread;
      const isStop = (step) => step.thread === undefined;
      this.moves = [
        ["this thread", "ArrowLeft", "ArrowRight", "← →", isOwn],
        ["any thread", "ArrowUp", "ArrowDown", "↑ ↓", () => true],
        ["barrier", "PageUp", "PageDown", "Page Up, Page Down", isStop],
      ].map(([name, back, on, keys, fits]) => {
        const arrow = (sign, way, direction) => button("", sign, `${way}: ${name}`, () => this.move(direction, fits));
        const buttons = [arrow("◀", "Back", -1), arrow("▶", "Forward", 1)];
        const element = make("span", "pair", buttons[0], name, buttons[1]);
        element.title = `Keys: ${keys}`;
        return { back, on, fits, buttons, element };
      });
      this.slider = Object.assign(make("input"), { type: "range", min: 0, max: this.steps.length - 1 });
      this.slider.ariaLabel = "Step";
      this.slider.oninput = () => this.go(Number(this.slider.value));
      this.parts = {};
      for (const name of ["count", "now", "code", "side", "memory", "history"]) this.parts[name] = make("div", name);
      this.parts.now.ariaLive = "polite";
      const { count, now, code, side, memory, history } = this.parts;
      const jumps = this.data.moments.toSorted((one, other) => one[1] - other[1]).map(([title, position, cell]) =>
        button("moment", title, "", () => this.go(position, cell))
      );
      this.root = make(
        "div",
        "viewer",
        make("div", "bar", this.moves.map((move) => move.element), this.slider, count),
        make("div", "bar", (jumps.length > 0 || this.data.scenes.length > 0) && "Go to", jumps, this.blockChooser()),
        now,
        make("div", "columns", code, side),
        memory,
        history,
        make("div", "quiet", prose(this.footnote())),
      );
      this.root.tabIndex = 0;
      this.root.onkeydown = (event) => this.press(event);
      // Drawing replaces the button that was clicked, and the keys must go on working.
      this.root.onclick = (event) => event.target.isConnected || this.root.focus({ preventScroll: true });
    }

    blockChooser() {
      this.chooser = make("select", "", new Option("a block…", ""));
      this.chooser.ariaLabel = "Block";
      this.shownScenes = new Set(this.steps.filter((step) => step.thread !== undefined).map((step) => step.scene));
      for (const number of this.shownScenes) {
        const { launch, kernel, block, grid } = this.data.scenes[number];
        const which = this.data.launches > 1 ? `launch ${launch}, ` : "";
        this.chooser.append(new Option(`${which}${kernel}, block ${coordinates(block, grid)}`, number));
      }
      this.chooser.onchange = () => this.go(this.steps.findIndex((step) => `${step.scene}` === this.chooser.value));
      return this.shownScenes.size > 0 && this.chooser;
    }

    footnote() {
      const shown = this.shownScenes.size, all = this.data.blocks;
      const part = shown < all ? ` This page holds ${shown} of ${all.toLocaleString("en")} blocks. ${this.data.asking}` : "";
      return "R read · W written · ✕ stray · hatched: unset · ? not recorded · ↓ a host pointer. " +
        "Click a thread, or a cell for its exact value; the arrow keys step. This is the emulator's order of threads; a GPU may take another." +
        part;
    }

    press(event) {
      if (event.target === this.chooser || event.altKey || event.ctrlKey || event.metaKey) return;
      const move = this.moves.find(({ back, on }) => event.key === back || event.key === on);
      if (move) this.move(event.key === move.on ? 1 : -1, move.fits);
      else if (event.key === "Home") this.go(0);
      else if (event.key === "End") this.go(this.steps.length - 1);
      else return;
      event.preventDefault();
      event.stopPropagation();
      this.root.focus({ preventScroll: true });
    }

    move(direction, fits) {
      let position = this.player.position + direction;
      while (this.steps[position] && !fits(this.steps[position])) position += direction;
      this.go(position);
    }

    go(position, cell = this.cell) {
      if (!this.steps[position]) return;
      this.player.seek(position);
      this.thread = this.step.thread ?? (this.scene && this.thread >= product(this.scene.size) ? 0 : this.thread);
      const moved = Object.values(this.step.changes?.pointers ?? {}).filter(Boolean);
      // A block that begins has used nothing yet, so turn to the memory that it is about to use.
      const isFirstUse = (step) => step.scene === this.step.scene && step.uses.length > 0;
      const coming = this.step.kind === "block" ? this.steps.find(isFirstUse)?.uses ?? [] : [];
      const used = [...this.statementUses(), ...coming].reverse().map((use) => [use.buffer, use.cell]);
      for (const [buffer, index] of [...used, ...moved, ...(cell && cell !== this.cell ? [cell] : [])]) {
        const start = this.starts[buffer] ?? 0;
        if (index < start || index >= start + WINDOW) this.starts[buffer] = Math.floor(index / 12) * 12 - 12;
      }
      this.cell = cell;
      this.draw();
    }

    // With the earlier parts of the statement, where other threads had a turn in the middle of it.
    statementUses() {
      const { thread, scene } = this.step, uses = [...this.step.uses];
      for (let at = this.player.position, step = this.step; step.kind === "rest" && at > 0;) {
        const earlier = this.steps[--at];
        if (earlier.scene !== scene || earlier.kind === "gap") break;
        if (earlier.thread === thread) uses.unshift(...(step = earlier).uses);
      }
      return uses;
    }

    chooseThread(thread) {
      const isIts = (step) => step.scene === this.step.scene && step.thread === thread;
      const earlier = this.steps.slice(0, this.player.position + 1).findLastIndex(isIts);
      this.thread = thread;
      // One that has not started has nothing to show yet, so go on to its first line.
      if (earlier < 0 && this.steps.some(isIts)) this.go(this.steps.findIndex(isIts));
      else this.draw();
    }

    draw() {
      const position = this.player.position, last = this.steps.length - 1;
      this.slider.value = position;
      this.chooser.value = this.shownScenes.has(this.step.scene) ? this.step.scene : "";
      this.parts.count.textContent = `step ${position + 1} of ${last + 1}`;
      for (const { buttons } of this.moves) {
        // A button that was really disabled would lose the focus, and the keys with it.
        buttons[0].ariaDisabled = position === 0;
        buttons[1].ariaDisabled = position === last;
      }
      this.drawNow();
      this.drawSource();
      this.drawSide();
      this.drawMemory();
      this.drawHistory();
    }

    who(step) {
      const scene = this.data.scenes[step.scene];
      if (!scene || step.thread === undefined) return "the host";
      return `block ${coordinates(scene.block, scene.grid)}, thread ${coordinates(step.thread, scene.size)}`;
    }

    lineOf(step) {
      return step.place === undefined ? "" : `line ${this.data.places[step.place][1]}`;
    }

    indices(number, cell) {
      const { members, row } = this.data.buffers[number], element = Math.floor(cell / members);
      return row && element >= 0 ? [Math.floor(element / row), element % row] : [element];
    }

    label(number, cell, scene = this.scene) {
      const { name, members, paths } = this.data.buffers[number];
      return `${scene?.names[number] ?? name}[${this.indices(number, cell).join("][")}]${paths.at(cell % members)}`;
    }

    tell(use) {
      if (!use.buffer) return `${use.how} \`${use.text}\` (a stray access)`;
      const value = use.isStray && use.text === "?" ? "" : use.text ? ` = ${use.text}` : " (unset)";
      return `${use.how} \`${this.label(use.buffer, use.cell)}\`${value}${use.isStray ? " (a stray access)" : ""}`;
    }

    drawNow() {
      const step = this.step;
      let text = step.text;
      if (step.thread !== undefined) {
        const state = step.changes?.threads?.[step.thread], uses = step.uses.map((use) => this.tell(use));
        const told = uses.length > 8 ? [...uses.slice(0, 8), `and ${uses.length - 8} more`] : uses;
        const verb = step.kind === "rest" ? "went on with" : "ran";
        text = `In \`${this.scene.kernel}\`, ${this.who(step)} ${verb} ${this.lineOf(step)}`;
        text += told.length ? `: it ${told.join(", ")}.` : ".";
        if (state && state !== "running") text += ` It ${state === "returned" ? "has" : "is"} ${THREAD_STATES[state][1]}.`;
      }
      const remarks = (step.remarks ?? []).map((remark) => make("div", "remark", prose(remark)));
      this.parts.now.replaceChildren(make("div", "told", prose(text)), ...remarks);
    }

    // The chosen thread's latest step, which need not be the run's.
    ownStep() {
      if (this.step.thread === undefined || this.step.thread === this.thread) return this.step;
      const isIts = (step) => step.scene === this.step.scene && step.thread === this.thread;
      return this.steps.slice(0, this.player.position).findLast(isIts) ?? this.step;
    }

    drawSource() {
      const { places, files } = this.data, step = this.ownStep();
      const [file, current] = places[step.place] ?? [this.file ?? places[0]?.[0], 0];
      if (file === undefined) return;
      if (file !== this.file) {
        this.file = file;
        const lines = files[file].lines.map(([number, text], index, all) => {
          const line = make("div", index && all[index - 1][0] < number - 1 ? "line apart" : "line", text || " ");
          line.dataset.number = number;
          return line;
        });
        this.parts.code.replaceChildren(make("h4", "", files[file].label), this.source = make("div", "source", lines));
        // It may be folded away, with no size to scroll by yet.
        new ResizeObserver(() => this.scrollSource()).observe(this.source);
      }
      for (const line of this.source.children) line.classList.toggle("current", line.dataset.number === `${current}`);
      this.scrollSource();
    }

    scrollSource() {
      const source = this.source, top = source.querySelector(".current")?.offsetTop;
      if (top < source.scrollTop + 16 || top > source.scrollTop + source.clientHeight - 48) {
        source.scrollTop = top - source.clientHeight / 2;
      }
    }

    drawSide() {
      const pointers = this.pointers().map(([name, [buffer, cell]]) => [
        name,
        `→ element ${Math.floor(cell / this.data.buffers[buffer].members)} of buffer ${this.data.buffers[buffer].name}`,
        this.step.changes?.pointers?.[name],
      ]);
      const hosts = [make("h4", "", "The host's pointers"), pointers.length ? this.table(pointers) : "None is in view."];
      this.parts.side.replaceChildren(...(this.scene ? [...this.threadParts(), ...this.variableParts()] : hosts));
      const chosen = this.parts.side.querySelector(".threads .chosen");
      if (chosen) chosen.parentNode.scrollTop = chosen.offsetTop - 38;
    }

    pointers() {
      const arrows = Object.entries(this.player.table("pointers"));
      return arrows.filter(([, arrow]) => Array.isArray(arrow) && this.data.buffers[arrow[0]]);
    }

    table(rows) {
      const cells = ([name, text, isNew]) => make("tr", isNew ? "changed" : "", make("td", "", name), make("td", "", text));
      return make("table", "variables", rows.map(cells));
    }

    threadParts() {
      const { size, block, grid } = this.scene, states = this.player.table("threads"), counts = new Map();
      const buttons = Array.from({ length: product(size) }, (_, thread) => {
        let state = states[thread] ?? "new";
        if (state === "running" && thread === this.step.thread) state = "active";
        const [sign, words] = THREAD_STATES[state], chosen = thread === this.thread ? " chosen" : "";
        counts.set(state, (counts.get(state) ?? 0) + 1);
        const title = `thread ${coordinates(thread, size)}: ${words}`;
        return button(state + chosen, sign, title, () => this.chooseThread(thread));
      });
      const told = [...counts].map(([state, count]) => `${THREAD_STATES[state][0]} ${count} ${THREAD_STATES[state][1]}`);
      return [
        make("h4", "", `Threads of block ${coordinates(block, grid)}`),
        make("div", "threads", buttons),
        make("div", "quiet tally", told.join(", ")),
      ];
    }

    variableParts() {
      const name = `t${this.thread}`, changes = this.step.changes?.[name] ?? {};
      const texts = this.player.table("threads")[this.thread] ? this.player.table(name) : {};
      const locals = (this.data.scopes[texts.visible] ?? []).filter(([key, , isGiven]) => texts[key] || !isGiven);
      const rows = locals.sort((one, other) => one[2] - other[2])
        .map(([key, local]) => [local, texts[key] || "unset", changes[key]]);
      return [make("h4", "", `Variables of thread ${coordinates(this.thread, this.scene.size)}`), this.table(rows)];
    }

    drawMemory() {
      const states = this.player.table("buffers"), uses = this.statementUses(), arrows = this.pointers();
      const isUsed = (number) => uses.some((use) => use.buffer === number);
      const matters = (number) => isUsed(number) || this.cell?.[0] === number;
      const isThere = (number) =>
        this.scene?.shared.includes(number) || states[number] === "live" || isUsed(number) ||
        (states[number] && (this.step.changes?.buffers?.[number] || arrows.some(([, [to]]) => to === number)));
      const all = Object.keys(this.data.buffers).map(Number).filter(isThere);
      const rank = (number) => 2 * matters(number) + Boolean(this.scene?.names[number] || this.scene?.shared.includes(number));
      const shown = all.filter((number) => this.data.buffers[number].isShown)
        .sort((one, other) => rank(other) - rank(one)).slice(0, MOST_BUFFERS).sort((one, other) => one - other);
      const total = Math.max(all.length, Object.values(states).filter((state) => state === "live").length);
      this.parts.memory.replaceChildren(
        ...shown.map((number) => this.buffer(number, states[number] === "freed", uses, arrows)),
        make("div", "quiet", total > shown.length && `${total - shown.length} more buffers are not in view.`),
      );
    }

    buffer(number, isFreed, allUses, allArrows) {
      const { name, type, space, length, members } = this.data.buffers[number];
      const uses = allUses.filter((use) => use.buffer === number);
      const arrows = allArrows.filter(([, [buffer]]) => buffer === number).map(([text, [, cell]]) => [text, cell]);
      const marked = [...uses.flatMap((use) => [use.cell, use.last ?? 0]), ...arrows.map(([, cell]) => cell)];
      const low = Math.min(0, ...marked), high = Math.max(length - 1, ...marked);
      const start = this.starts[number] = clamp(this.starts[number] ?? 0, low, Math.max(high + 1 - WINDOW, low));
      const end = Math.min(start + WINDOW, high + 1), own = this.scene?.names[number] ?? name;
      const turn = (sign, way, distance, isEnd) => {
        const element = button("", sign, `${way} cells of ${own}`, () => {
          this.starts[number] += distance;
          this.drawMemory();
        });
        element.disabled = isEnd;
        return element;
      };
      const facts = [`${space} memory`, `${(length / members).toLocaleString("en")} × ${type}`];
      if (own !== name) facts.push(`the host's ${name}`);
      if (isFreed) facts.push("FREED");
      const paging = end - start <= high - low && [
        turn("‹", "Earlier", -WINDOW, start === low),
        make("span", "quiet", `showing ${start} to ${end - 1}`),
        turn("›", "Later", WINDOW, end > high),
      ];
      const cells = Array.from({ length: end - start }, (_, offset) => {
        const cell = start + offset, names = arrows.filter(([, at]) => at === cell).map(([text]) => text.split(" ")[0]);
        const arrow = names.length > 0 && make("div", "arrows", `${names.join("\n")}\n↓`);
        return make("div", "slot", arrow, this.cellButton(number, cell, uses.filter((use) => use.covers(cell))));
      });
      const heading = make("div", "bar", make("code", "", own), make("span", "quiet", facts.join(", ")), paging);
      const element = make("div", isFreed ? "buffer freed" : "buffer", heading, make("div", "cells", cells));
      element.dataset.name = own;
      return element;
    }

    cellButton(number, cell, uses) {
      const { length, members, paths } = this.data.buffers[number], isOutside = cell < 0 || cell >= length;
      const text = isOutside ? "" : this.player.cell(number, cell), isUnset = !text && !isOutside;
      const isStray = uses.some((use) => use.isStray && (use.last === null || isOutside));
      const reads = uses.some((use) => ["read", "updated"].includes(use.how));
      const writes = uses.some((use) => ["wrote", "updated"].includes(use.how));
      const isChosen = this.cell?.[0] === number && this.cell[1] === cell;
      const looks = { unset: isUnset, outside: isOutside, read: reads, wrote: writes, stray: isStray, chosen: isChosen };
      const index = this.indices(number, cell).join(",") + paths.at(cell % members);
      const content = [
        make("span", "index", index),
        make("span", "badge", (isStray ? "✕" : "") + (reads ? "R" : "") + (writes ? "W" : "")),
        make("span", "value", brief(text)),
      ];
      const title = `${this.label(number, cell)}${isOutside ? ": outside" : isUnset ? ": unset" : ` = ${text}`}`;
      return button(["cell", ...Object.keys(looks).filter((look) => looks[look])].join(" "), content, title, () => {
        this.cell = isChosen ? null : [number, cell];
        this.draw();
      });
    }

    drawHistory() {
      this.parts.history.hidden = !this.cell;
      if (!this.cell) return;
      const [number, cell] = this.cell, now = this.player.position;
      const { space, length } = this.data.buffers[number];
      const all = this.steps.flatMap((step, position) =>
        space === "shared" && step.scene !== this.step.scene ? [] : step.uses
          .filter((use) => use.buffer === number && use.covers(cell)).map((use) => ({ step, position, use }))
      );
      const past = all.filter(({ position }) => position <= now).length;
      const first = clamp(past - MOST_HISTORY / 2, 0, Math.max(all.length - MOST_HISTORY, 0));
      const entries = all.slice(first, first + MOST_HISTORY).map(({ step, position, use }) => {
        const value = use.last === null && step.thread !== undefined ? ` ${use.text || "an unset value"}` : " it";
        const text = `step ${position + 1}: ${this.who(step)} ${use.how}${value}, ${this.lineOf(step)}`;
        const when = position === now ? "here" : position > now ? "later" : "";
        return button(when, text + (position > now ? " (later)" : ""), "", () => this.go(position));
      });
      const text = this.player.cell(number, cell), known = text === "?" ? "not recorded" : text || "unset";
      const value = cell < 0 || cell >= length ? "outside its buffer" : `${known} now`;
      const part = all.length > entries.length ? ` These are ${entries.length} of ${all.length}.` : "";
      const told = all.length ? `Who used it, in the steps on this page:${part}` : "No step on this page uses it.";
      const heading = make("h4", "", prose(`\`${this.label(number, cell)}\` is ${value}. ${told}`));
      const list = make("div", "uses", entries);
      this.parts.history.replaceChildren(heading, list);
      list.scrollTop = (entries[past - first - 1]?.offsetTop ?? 0) - 56;
    }
  }

  async function start(host) {
    host.hasViewer = true;
    const bytes = Uint8Array.from(atob(host.dataset.steps), (character) => character.charCodeAt(0));
    const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
    const viewer = new Viewer(data);
    // The shadow root keeps the page's styles out, and hides the still view, which stays if anything above failed.
    host.attachShadow({ mode: "open" }).append(make("style", "", host.dataset.style), viewer.root);
    viewer.draw();
  }

  for (const host of document.querySelectorAll("div[data-steps]")) if (!host.hasViewer) start(host);
})();
