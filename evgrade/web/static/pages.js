// What any page may use: live progress, typed text that stays, dropped files, and forms that are sent once.

// The address answers with the part's new content, or with 204 when the whole page is due.
// Not reload(), which would send a refused form again.
async function poll(part, show = (address) => location.replace(address)) {
  let shown;
  for (let pause = 500; ; pause = Math.min(pause * 1.2, 3000)) {
    await new Promise((resume) => setTimeout(resume, pause));
    const reply = await fetch(part.dataset.poll).catch(() => null);
    if (reply?.status === 204 || reply?.status === 404 || reply?.redirected) {
      return show(part.dataset.poll.replace(/\/progress$/, ""));
    }
    const content = reply?.ok && (await reply.text().catch(() => null));
    if (content && content !== shown) part.innerHTML = shown = content;
  }
}
document.querySelectorAll("[data-poll]").forEach((part) => poll(part));

// What is typed in a form with data-keep outlives the page, within this tab, until it is sent.
for (const form of document.querySelectorAll("form[data-keep]")) {
  const key = `typed-${form.getAttribute("action")}-${form.dataset.keep}`;
  const fields = [...form.querySelectorAll("input:not([type=hidden]), select")];
  const ticks = (field) => field.matches("[type=radio], [type=checkbox]");
  const nameOf = (field) => (ticks(field) ? `${field.name}=${field.value}` : field.name);
  const stateOf = (field) => (ticks(field) ? "checked" : "value");
  const typed = JSON.parse(sessionStorage.getItem(key)) ?? {};
  for (const field of fields) {
    if (nameOf(field) in typed) field[stateOf(field)] = typed[nameOf(field)];
  }
  form.addEventListener("input", ({ target }) => {
    if (target.dataset.chooses) form.elements.choice.value = target.dataset.chooses;
    const states = fields.map((field) => [nameOf(field), field[stateOf(field)]]);
    sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(states)));
  });
  form.addEventListener("submit", () => sessionStorage.removeItem(key));
}

const drop = document.querySelector(".drop");
if (drop) {
  const input = drop.querySelector("input");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  // Anywhere on the page, since a browser opens a file that misses.
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    drop.classList.add("over");
  });
  addEventListener("dragleave", () => drop.classList.remove("over"));
  addEventListener("drop", (event) => {
    drop.classList.remove("over");
    if (!hasFiles(event) || event.target.matches("[name=records]")) return;
    event.preventDefault();
    input.files = event.dataTransfer.files;
    checkSize(input);
    input.reportValidity();
  });
}

function checkSize(input) {
  const most = input.dataset.megabytes;
  const over = input.files[0]?.size > most * 2 ** 20;
  const several = input.files.length > 1 ? "Give one file at a time." : "";
  input.setCustomValidity(over ? `This file is over the limit of ${most} MB.` : several);
}

addEventListener("input", ({ target }) => {
  if (target.dataset.megabytes) checkSize(target);
});

// An address holds only the filters that are set.
document.querySelector(".filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (!value || (name === "order" && value === "submitted")) formData.delete(name);
  }
});

// The answer to a slow form takes the place of the part with the same id.
addEventListener("submit", async (event) => {
  const form = event.target;
  const id = form.dataset.into;
  if (!id) return;
  event.preventDefault();
  Object.assign(event.submitter, { disabled: true, textContent: "Looking…" });
  const replaced = async (address, method) => {
    const reply = await fetch(address, { method }).catch(() => null);
    const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
    const part = page.getElementById(id);
    if (!part) return false;
    document.getElementById(id).replaceWith(part);
    if (document.activeElement === document.body) part.focus(); // unless they are typing elsewhere
    const progress = part.querySelector("[data-poll]");
    if (progress) poll(progress, async (done) => (await replaced(done)) || location.assign(done));
    return true;
  };
  if (!(await replaced(form.action, form.method))) form.submit();
});

// A second press would make a second job, or be refused for the first.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 10_000);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
