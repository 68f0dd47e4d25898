// Runs after compare.js. Presses Translate after a pause in typing, and numbers the presses for the server.
const PAUSE_MILLISECONDS = 300;

let pause = null;
let presses = 0;
let isTyped = false;

function pressSoon({ target, isComposing }) {
  if (target !== textBox()) return;
  clearTimeout(pause);
  const press = () => {
    isTyped = true;
    document.getElementById("go").click();
  };
  // An input method's letters may not be the text yet, but phones leave the last word in that state.
  pause = setTimeout(press, !target.value ? 0 : isComposing ? 4 * PAUSE_MILLISECONDS : PAUSE_MILLISECONDS);
}

document.addEventListener("input", pressSoon);
document.addEventListener("compositionend", pressSoon);

let lastPress = null;
document.addEventListener(
  "click",
  ({ target }) => {
    if (!target.closest("#go")) return;
    clearTimeout(pause);
    lastPress = { number: ++presses, is_typed: isTyped };
    isTyped = false;
  },
  true,
);
window.describePress = () => JSON.stringify(lastPress);
