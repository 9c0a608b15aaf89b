// A JupyterLab extension that keeps the learner's work. It imports nothing, so it needs no build.
(() => {
  // These commands read the file on disk, or end the session, without saving first.
  const CURRENT_DOCUMENT_COMMANDS = ["docmanager:download", "docmanager:duplicate"];
  const ANY_DOCUMENT_COMMANDS = [
    "filebrowser:download",
    "filebrowser:duplicate",
    "filemenu:logout",
    "filemenu:shutdown",
    "hub:logout",
  ];

  // A save compares the file's hash with the hash that the previous save recorded at its end.
  // JupyterLab lets a save overlap another save or a rename, and then reports "File Changed".
  // So both go through this queue, which runs one operation at a time.
  let lastOperation = Promise.resolve();

  function enqueue(operation) {
    const result = lastOperation.then(operation);
    lastOperation = result.catch(() => {});
    return result;
  }

  function serializeSaves(context) {
    const save = context.save.bind(context);
    let queuedSave = null; // Shared by every request that is made before it starts.
    let latestSave = null;
    context.save = async () => {
      await context.ready; // A document that never loads must not block the queue.
      latestSave = queuedSave ??= enqueue(() => {
        queuedSave = null;
        return context.isDisposed ? undefined : save();
      });
      // The caller may close the document next, which would cancel any later save. So wait for all.
      let awaitedSave = null;
      while (awaitedSave !== latestSave) {
        awaitedSave = latestSave;
        await awaitedSave;
      }
    };
  }

  function serializeRenames(contents) {
    const rename = contents.rename.bind(contents);
    contents.rename = (path, newPath) => enqueue(() => rename(path, newPath));
  }

  // A document that is closed during a save and opened again must not load the older content.
  function delayReadsDuringWrites(contents) {
    const get = contents.get.bind(contents);
    const save = contents.save.bind(contents);
    const lastWrites = new Map(); // By path. Each promise resolves to nothing, and never rejects.
    contents.save = (path, options) => {
      const write = save(path, options);
      lastWrites.set(path, Promise.allSettled([write]).then(() => {}));
      return write;
    };
    contents.get = async (path, options) => {
      await lastWrites.get(path);
      return get(path, options);
    };
  }

  // If a save fails, JupyterLab shows its error, and the command still runs.
  function saveBeforeCommands(app, contexts) {
    const execute = app.commands.execute.bind(app.commands);
    const saveAll = (targets) =>
      Promise.allSettled(targets.filter((each) => each?.model.dirty).map((each) => each.save()));
    app.commands.execute = (id, args) => {
      const executeCommand = () => execute(id, args);
      if (CURRENT_DOCUMENT_COMMANDS.includes(id)) {
        return saveAll([app.shell.currentWidget?.context]).then(executeCommand);
      }
      if (ANY_DOCUMENT_COMMANDS.includes(id)) return saveAll([...contexts]).then(executeCommand);
      return executeCommand();
    };
  }

  function activate(app) {
    const contexts = new Set(); // One for each open document, however many views it has.
    const tracker = {
      createNew(widget, context) {
        if (contexts.has(context)) return;
        contexts.add(context);
        context.disposed.connect(() => contexts.delete(context));
        serializeSaves(context);
      },
    };
    for (const factoryName of ["Notebook", "Jupytext Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(factoryName, tracker);
    }
    serializeRenames(app.serviceManager.contents);
    delayReadsDuringWrites(app.serviceManager.contents);
    saveBeforeCommands(app, contexts);
  }

  // JupyterLab loads a prebuilt extension as a module federation container: `init` and `get`.
  const plugin = { id: "bandits-course:saving", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["bandits-course"] = { init() {}, get: async () => () => [plugin] };
})();
