// Runs after compare.js. Presses Translate after a pause in typing, and numbers the presses for the server.
const PAUSE_MILLISECONDS = 300;

let pause = null;
let presses = 0;
let isTyped = false;

function pressSoon({ target, isComposing }) {
  if (target !== textBox()) return;
  clearTimeout(pause);
  if (isComposing) return; // An input method's letters are not yet the text.
  const press = () => {
    isTyped = true;
    document.getElementById("go").click();
  };
  pause = setTimeout(press, target.value ? PAUSE_MILLISECONDS : 0);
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
