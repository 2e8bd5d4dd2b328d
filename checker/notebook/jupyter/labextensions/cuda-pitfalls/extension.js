// What the lessons need of JupyterLab's page and a kernel cannot do. It imports nothing, so it needs no build.
(() => {
  const STYLE = new URL("extension.css", document.currentScript.src);
  const CPP = "text/x-c++src";

  const textOf = (model) => model.sharedModel.getSource();

  // What `show` in session.py has attached to a cell's outputs under this key.
  function note(model, key) {
    const outputs = Array.from({ length: model.outputs?.length ?? 0 }, (_, index) => model.outputs.get(index));
    return outputs.map((output) => output.metadata.pitfalls?.[key]).find(Boolean);
  }

  function colourCuda(notebook, model) {
    if (model.type !== "code") return;
    if (/^\s*%%(cuda\b|writefile\s.*\.(cu|cuh|c|cpp|h|hpp)\s*\n)/.test(textOf(model))) model.mimeType = CPP;
    else if (model.mimeType === CPP) model.mimeType = notebook.codeMimetype;
  }

  function markOutdatedVerdicts(notebook) {
    const texts = new Map(notebook.widgets.map(({ model }) => [model.id, textOf(model).trim()]));
    for (const cell of notebook.widgets) {
      const judged = Object.entries(note(cell.model, "judged") ?? {});
      cell.toggleClass("pitfalls-is-outdated", judged.some(([id, text]) => texts.has(id) && texts.get(id) !== text.trim()));
    }
  }

  function showNewHunt(notebook, index) {
    const [above, cell] = [notebook.widgets[index - 1], notebook.widgets[index]];
    if (!above || note(above.model, "hunt") !== textOf(cell.model)) return;
    notebook.activeCellIndex = index;
    cell.ready.then(() => requestAnimationFrame(() => notebook.scrollToItem(index, "top-center")));
  }

  // JupyterLab's own search opens a Markdown cell's source. The browser's searches the text as it is shown.
  function leaveSearchToBrowser(panel) {
    panel.node.addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "f") event.stopPropagation();
    }, true);
  }

  function follow(panel) {
    const { content: notebook, model } = panel;
    if (model.getMetadata("pitfalls")) {
      notebook.addClass("pitfalls-notebook");
      const isOnlyText = !notebook.widgets.some((cell) => cell.model.getMetadata("pitfalls"));
      notebook.toggleClass("pitfalls-rows", isOnlyText);
      if (isOnlyText) leaveSearchToBrowser(panel);
    }
    const refresh = () => {
      for (const cell of notebook.widgets) colourCuda(notebook, cell.model);
      markOutdatedVerdicts(notebook);
    };
    // A kernel that connects sets the metadata, and with that every cell's language.
    for (const signal of [model.contentChanged, model.metadataChanged, model.cells.changed]) signal.connect(refresh, panel);
    model.cells.changed.connect((_, change) => change.type === "add" && showNewHunt(notebook, change.newIndex), panel);
    refresh();
  }

  const plugin = {
    id: "cuda-pitfalls:notebooks",
    autoStart: true,
    activate(app) {
      document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: STYLE }));
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew: (panel, context) => void context.ready.then(() => follow(panel)),
      });
    },
  };

  // The form in which JupyterLab loads a prebuilt extension.
  (window._JUPYTERLAB ??= {})["cuda-pitfalls"] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
