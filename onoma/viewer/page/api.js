// Where the data comes from: the server or, in an exported page, the page itself.

const embedded = document.getElementById("embedded");

export const api = embedded ? fromPage(JSON.parse(embedded.textContent)) : fromServer();

function fromServer() {
  let version = "";

  async function call(path, query, body) {
    const sent = body && {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    };
    const address = version ? `api/${path}?${new URLSearchParams({ ...query, version })}` : `api/${path}`;
    const response = await fetch(address, sent).catch(() => {
      throw new Error("The viewer has stopped, so nothing can be read or saved. Run onoma view again.");
    });
    if (response.ok) return response.json();
    throw new Error(response.status === 400 ? (await response.json()).error : await response.text());
  }

  return {
    readOnly: false,
    async run() {
      const run = await call("run");
      version = run.version;
      return run;
    },
    gold: () => call("gold"),
    doubts: () => call("doubts"),
    traces: ({ documentNumber, start, end }, other = false) =>
      call("traces", { document: documentNumber, start, end, other }),
    review: (edit) => call("review", {}, edit),
    undo: () => call("undo", {}, {}),
    types: () => call("types"),
    saveTypes: (edits) => call("types", {}, edits),
  };
}

function fromPage(data) {
  return {
    readOnly: true,
    run: async () => data.run,
    gold: async () => data.gold,
    doubts: async () => data.doubts,
    types: async () => data.types,
    async traces({ documentNumber, start, end }, other = false) {
      const packed = data.trace_packs[Math.floor(documentNumber / data.documents_per_pack)];
      if (!packed) return [];
      const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
      const pack = await new Response(
        new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
      ).json();
      const traces = pack[documentNumber % data.documents_per_pack][Number(other)];
      return traces.filter((trace) => trace.start < end && start < trace.end);
    },
  };
}
