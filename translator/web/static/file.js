// A file in place of the typed text: sending it, showing it in the form, and saving its translations.
import { post, saveAttachment } from "./browser.js";
import { displacedFile, visit } from "./visit.js";

const byId = (id) => document.getElementById(id);
let sending = null; // The upload under way: { name, request }.

const call = (route, key, body) => post(`files/${route}`, body, { Authorization: `Bearer ${key}` });

export function drawFile() {
  const name = sending?.name ?? visit.file?.name ?? "";
  byId("examples").hidden = byId("composer").classList.toggle("has-file", Boolean(name));
  byId("file-name").textContent = name;
  byId("file-sent").hidden = !sending;
  byId("results").inert = byId("results").classList.toggle("awaits-file", Boolean(sending));
  byId("file-layout").hidden = !/\.pdf$/i.test(name);
  byId("columns").parentElement.hidden = Boolean(sending) || !/\.[ct]sv$/i.test(name);
  if (document.activeElement !== byId("columns")) byId("columns").value = visit.file?.columns.join(", ") ?? "";
}

const forget = (file) => file && call("delete", file.key).catch(() => {}); // It goes within the hour in any case.
forget(displacedFile);

// The file that the form names: one that is being sent, or else the one that is there.
export function removeFile() {
  if (sending) sending.request.abort();
  else forget(visit.file), (visit.file = null);
  sending = null;
}

// The file that was there stays until the new one has been accepted. An upload that is called off never settles.
export function upload(file) {
  const { mostBytes } = byId("file-chooser").dataset;
  if (file.size > mostBytes) return Promise.reject(new Error(`${file.name} is over ${mostBytes / 1e6} MB. Split it into smaller files.`));
  sending?.request.abort();
  const request = new XMLHttpRequest(); // Unlike fetch, it reports progress.
  sending = { name: file.name, request };
  byId("file-sent").value = 0;
  drawFile();
  return new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => (byId("file-sent").value = loaded / total);
    request.onload = request.onerror = () => {
      sending = null;
      if (request.status !== 200) return reject(new Error(request.response?.error ?? `${file.name} could not be sent.`));
      removeFile();
      visit.file = { ...request.response, page: 0, columns: [], is_cancelled: false };
      resolve();
    };
    request.responseType = "json";
    request.open("POST", new URL(`files/upload?${new URLSearchParams({ name: file.name })}`, document.baseURI));
    request.send(file);
  });
}

export async function download(button) {
  button.ariaBusy = "true";
  try {
    await saveAttachment(await call("download", visit.file.key, JSON.parse(button.dataset.download)));
  } finally {
    button.ariaBusy = null;
  }
}

// `take` is given the files that are chosen, or dropped anywhere on the page.
export function listenForFiles(take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const mark = (isOver) => byId("composer").classList.toggle("drop", isOver);
  byId("add-file").addEventListener("click", () => byId("file-chooser").click());
  byId("file-chooser").addEventListener("change", ({ target }) => {
    if (target.files.length) take([...target.files]);
    target.value = ""; // Or the same file, once mended, could not be chosen again.
  });
  document.addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), mark(true)));
  document.addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  document.addEventListener("drop", (event) => {
    mark(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
}
