// The clipboard and storage, which a browser may refuse.

// Some frames are refused storage. What is kept then lasts as long as the page.
export function storage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

// `text` may be a promise: a browser lets a page write only during a click, but takes a promise then.
export async function copy(button, text) {
  let message = "Copied";
  try {
    const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
    blob.catch(() => {}); // Reported below.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch {
    message = await Promise.resolve(text).then(copyByCommand, (error) => error.message);
  }
  button.dataset.feedback = message;
  setTimeout(() => delete button.dataset.feedback, 1800);
  return message;
}

// The clipboard API is absent over plain HTTP, and refused in some frames.
function copyByCommand(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return isCopied ? "Copied" : "The browser refused";
}
