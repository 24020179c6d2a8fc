// On every page, which is complete without it: ages that are right when read, whole addresses, copy buttons.
import { age } from "../html/markup.ts";

for (const time of document.querySelectorAll("time")) {
  time.textContent = age(Date.now() - Date.parse(time.dateTime));
}

const siteRoot = new URL(document.documentElement.dataset.root ?? "", location.href).href;
for (const prefix of document.querySelectorAll("[data-site]")) prefix.textContent = siteRoot;

// A page on plain HTTP has no clipboard.
for (const code of navigator.clipboard ? document.querySelectorAll(".copy code") : []) {
  const button = Object.assign(document.createElement("button"), { className: "minor", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  code.after(button);
}

// Keeps what was left unchosen out of the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (value === "" || (name === "sort" && value === "relevance")) formData.delete(name);
  }
});

// Back can bring a page as it was left, with controls that were set for the next search.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelector<HTMLFormElement>("#search")?.reset();
});
