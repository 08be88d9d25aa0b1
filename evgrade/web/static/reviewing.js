// Reviewing by keyboard, and correcting a finding in place. The pages also work without this.

const decision = document.getElementById("decision");
const studies = [...document.querySelectorAll(".evidence")];

// What is typed outlives a correction, a reload and an undo, within this tab.
if (decision?.elements.why) {
  const key = `draft-${decision.dataset.draft}`;
  const { grade, why } = decision.elements;
  const draft = JSON.parse(sessionStorage.getItem(key));
  if (draft && !grade.value && !why.value) [grade.value, why.value] = draft;
  const keep = () => sessionStorage.setItem(key, JSON.stringify([grade.value, why.value]));
  decision.addEventListener("input", keep);
  // A, B or C moves to the reason. Another of them that no word follows is a change of mind.
  const takeAsGrade = (letters) => {
    if (!keysAreOn() || !letters.test(why.value)) return;
    [grade.value, why.value] = [why.value.at(-1).toUpperCase(), ""];
    keep();
  };
  let pause;
  why.addEventListener("input", (event) => {
    clearTimeout(pause);
    // A capital may begin a sentence, and so waits for Enter.
    if (event.inputType === "insertText") pause = setTimeout(takeAsGrade, 1000, /^[abc]$/);
  });
  decision.addEventListener("submit", () => takeAsGrade(/^[abc]+$/i));
  why.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) decision.requestSubmit();
  });
}
const last = document.querySelector("[data-decided]");
if (last) {
  const key = `draft-${last.dataset.decided}`;
  const draft = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  if (draft) last.addEventListener("submit", () => sessionStorage.setItem(key, draft));
}

let opener;
async function openCorrection(from, address) {
  const reply = await fetch(address).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  const form = page.querySelector(".correction");
  if (!form) return location.assign(address);
  document.querySelector(".correction")?.remove();
  opener = from.elements?.name ?? from;
  // The correction is of what this page shows, even if the study has changed since.
  form.elements.seen.value = from.closest(".evidence").dataset.seen;
  const finding = from.closest("details");
  if (finding) finding.open = true;
  from.parentElement.after(form);
  form.elements.value.focus();
}

function closeCorrection() {
  document.querySelector(".correction").remove();
  opener.focus();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-correct], a[data-cancel]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (link.matches("[data-cancel]")) closeCorrection();
  else openCorrection(link, link.href);
});
for (const form of document.querySelectorAll("form[data-correct]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    openCorrection(form, `${form.action}?${new URLSearchParams(new FormData(form))}`);
  });
}

function goToStudy(step) {
  const at = studies.indexOf(document.activeElement.closest(".evidence"));
  const study = studies[Math.max(Math.min(at + step, studies.length - 1), 0)];
  study?.focus({ preventScroll: true });
  study?.scrollIntoView();
}

function goToFinding() {
  const study = document.activeElement.closest(".evidence") ?? studies[0];
  const stops = [...(study?.querySelectorAll(".findings summary, footer select") ?? [])];
  stops[(stops.indexOf(document.activeElement) + 1) % stops.length]?.focus();
}

const keys = document.getElementById("keys");
const keysAreOn = () => !localStorage.getItem("keys-off");
if (keys) {
  keys.checked = keysAreOn();
  keys.addEventListener("change", () => localStorage.setItem("keys-off", keys.checked ? "" : "1"));
}

const moves = { j: () => goToStudy(1), k: () => goToStudy(-1), f: goToFinding };
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { target } = event;
  const typing = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (event.key === "Escape" && target.closest(".correction")) return closeCorrection();
  if (event.key === "Escape" && typing) return target.blur();
  if (typing || event.repeat || !keysAreOn()) return;
  const key = event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key);
  if (control) {
    control.click();
    if (control.type === "radio") decision.elements.why.focus();
  } else if (Object.hasOwn(moves, key)) moves[key]();
  else if (key === "enter" && target.matches("body, .evidence") && decision?.elements.why) {
    decision.requestSubmit();
  } else return;
  event.preventDefault();
});
