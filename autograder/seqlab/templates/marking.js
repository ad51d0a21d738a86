"use strict";
// A marker's page. `share` comes from reports/marking.py, and marks/markers.py reads the file that this saves.
const $ = (id) => document.getElementById(id);
const share = JSON.parse($("share").textContent);
const ALL_CODE = "Everyone's code"; // Offered as a question, for comments on lines. It needs no marks.
const toMark = share.answers;
const browsed = share.handIns.map((handIn) => ({ ...handIn, id: `code ${handIn.alias}`, question: ALL_CODE, others: [] }));
const answers = [...toMark, ...browsed];
if (browsed.length) share.questions.push({ name: ALL_CODE, points: 0, start: 0, prompt: "", notes: "", items: [] });
const marks = new Map(); // By answer id. Those of answers that have left the share stay, and are saved too.
let position = 0;

const here = () => answers[position];
const questionOf = (answer) => share.questions.find((question) => question.name === answer.question);
const rounded = (number) => Math.round(number * 100) / 100;
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

// Keeping marks. localStorage takes a write at once, which a reload needs, but may put it on disk much later.
// IndexedDB puts it on disk at once, which a crash needs. Of two copies of a mark, the later holds.

let database = null;
let lastFile = 0; // When the file was last saved.

function remember(mark) {
  if (!marks.has(mark.id) || marks.get(mark.id).saved < mark.saved) marks.set(mark.id, mark);
}

function storeLocally(name, value) {
  try {
    localStorage.setItem(`${share.store}/${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function store(mark) {
  marks.set(mark.id, mark);
  const isLocal = storeLocally(`mark/${mark.id}`, mark);
  const failed = () => ($("no-storage").hidden &&= isLocal);
  try {
    const transaction = database.transaction("marks", "readwrite", { durability: "strict" });
    transaction.onabort = failed;
    transaction.objectStore("marks").put(mark);
    transaction.commit?.();
  } catch {
    failed();
  }
}

function readLocally() {
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(`${share.store}/mark/`)) remember(JSON.parse(localStorage[name]));
  }
  for (const question of share.questions) {
    phrases.set(question.name, JSON.parse(localStorage.getItem(`${share.store}/phrases/${question.name}`)) ?? []);
  }
  lastFile = JSON.parse(localStorage.getItem(`${share.store}/file`)) ?? 0;
  return JSON.parse(localStorage.getItem(`${share.store}/place`));
}

async function readDatabase() {
  const answerTo = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
    });
  const opening = indexedDB.open(share.store, 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("marks", { keyPath: "id" });
  database = await answerTo(opening);
  (await answerTo(database.transaction("marks").objectStore("marks").getAll())).forEach(remember);
}

// Marks

const BLANK = { given: false, ticked: [], adjust: 0, comment: "", saved: 0 };
const about = (answer) => ({ id: answer.id, student: answer.student, question: answer.question });
const markOf = (answer) => marks.get(answer.id) ?? { ...BLANK, ...about(answer), key: answer.key };
const tickedItems = (answer) => questionOf(answer).items.filter((item) => markOf(answer).ticked.includes(item.name));
const isDone = (answer) => markOf(answer).given && !doubtAbout(answer);
const unsaved = () => [...marks.values()].filter((mark) => mark.saved > lastFile && !mark.returned).length;
const after = (time) => Math.max(Date.now(), time + 1);

// Code that behaves alike is one group, which takes one mark. A written answer is a group of one.

const isCode = (answer) => "proposed" in answer;
const groupOf = (answer) => (isCode(answer) && !markOf(answer).alone ? `${answer.question} ${answer.group}` : answer.id);
const members = (answer = here()) => answers.filter((other) => groupOf(other) === groupOf(answer));
const reviseGroup = (changes) => members().forEach((member) => revise(member, changes(member)));

function leaders() {
  const seen = new Set();
  return answers.filter((answer) => !seen.has(groupOf(answer)) && seen.add(groupOf(answer)));
}

function toggleApart() {
  if (!isCode(here())) return;
  const partner = answers.find((other) => other !== here() && groupOf(other) === `${here().question} ${here().group}`);
  const { given, adjust, comment } = partner ? markOf(partner) : markOf(here());
  revise(here(), markOf(here()).alone ? { alone: false, given, adjust, comment, key: here().key } : { alone: true });
  go(position, true);
}

function doubtAbout(answer) {
  const mark = markOf(answer);
  if (mark.given && mark.key !== answer.key) return `This ${isCode(answer) ? "code" : "answer"} has changed since you marked it.`;
  return tickedItems(answer).length < mark.ticked.length ? "An item that you ticked has left the rubric." : "";
}

function pointsOf(answer) {
  const question = questionOf(answer);
  const earned = tickedItems(answer).reduce((sum, item) => sum + item.points, question.start + markOf(answer).adjust);
  return Math.min(Math.max(rounded(earned), 0), question.points);
}

function revise(answer, changes) {
  const mark = markOf(answer);
  store({ ...mark, ...about(answer), ...changes, saved: after(Math.max(mark.saved, lastFile)), returned: false });
}

// Giving a mark vouches for the answer and the rubric as they are now. A comment does not.
function give(changes) {
  if (here().question === ALL_CODE) return;
  reviseGroup((member) => ({ given: true, key: member.key, ticked: tickedItems(member).map((item) => item.name), ...changes }));
  showMark();
}

function tick(index) {
  if (isCode(here())) return give({ adjust: rounded((questionOf(here()).points * (index + 1)) / 10) });
  const item = questionOf(here()).items[index];
  if (!item) return;
  const ticked = questionOf(here()).items.filter((other) => tickedItems(here()).includes(other) !== (other === item));
  give({ ticked: ticked.map((other) => other.name) });
}

function giveFull() {
  const question = questionOf(here());
  const earning = question.items.filter((item) => item.points > 0);
  give({ ticked: earning.map((item) => item.name), adjust: question.items.length ? 0 : question.points });
}

// An amount is typed with either decimal mark. One that does not fit leaves the mark as it was.
let beforeTyping = BLANK;

function typeAmount() {
  const text = $("adjust").value.trim().replace("−", "-").replace(",", ".");
  const amount = /^[+-]?\.?$/.test(text) ? 0 : /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  const most = questionOf(here()).points, fits = Math.abs(amount) <= most;
  $("adjust").setCustomValidity(fits ? "" : `Type a number up to ${most}.`);
  $("adjust").reportValidity();
  give(fits ? { adjust: rounded(amount) } : { given: beforeTyping.given, adjust: beforeTyping.adjust });
}

// Reusable comments are the lines of all the comments on one question. Each keeps the number that it first got.

const phrases = new Map(); // By question.

const linesOf = (answer) => markOf(answer).comment.split("\n").map((line) => line.trim()).filter(Boolean);
const siblings = () => answers.filter((answer) => answer.question === here().question);
const reusable = () => keepPhrases([...new Set([...(phrases.get(here().question) ?? []), ...siblings().flatMap(linesOf)])]);

function keepPhrases(lines) {
  phrases.set(here().question, lines);
  storeLocally(`phrases/${here().question}`, lines);
  return lines;
}

function toggleLine(line) {
  const lines = linesOf(here());
  const comment = (lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line]).join("\n");
  reviseGroup(() => ({ comment }));
  showComments();
  leaveBox();
}

function rewordLine(line) {
  const users = siblings().filter((answer) => linesOf(answer).includes(line));
  const wording = prompt(`Reword this wherever it is used (${users.length}):`, line)?.trim();
  if (!wording) return;
  keepPhrases(reusable().map((other) => (other === line ? wording : other)));
  for (const answer of users) {
    revise(answer, { comment: linesOf(answer).map((other) => (other === line ? wording : other)).join("\n") });
  }
  showComments();
  leaveBox();
}

// Code. A comment on a line is a mark whose key is the line's anchor: the digest of its passage, and how far into it.

const isRemark = (mark) => mark.question === "line";

function remarkBox(anchor) {
  const answer = here(), id = `${anchor} ${answer.alias}`;
  const box = make("input", { className: "remark", maxLength: 2000, value: marks.get(id)?.comment ?? "" });
  box.placeholder = box.ariaLabel = "A comment that the student sees beside this line";
  box.setAttribute("list", "remarks");
  box.onfocus = () => {
    const used = [...marks.values()].filter((mark) => isRemark(mark) && mark.comment).map((mark) => mark.comment);
    $("remarks").replaceChildren(...[...new Set(used)].map((text) => new Option(text)));
  };
  box.oninput = () => {
    const saved = after(Math.max(marks.get(id)?.saved ?? 0, lastFile));
    store({ ...BLANK, id, student: answer.student, question: "line", key: anchor, comment: box.value, saved });
    showProgress();
  };
  return box;
}

function codeLine(text, number, anchor) {
  const hang = Math.min(text.length - text.trimStart().length, 16) + 2; // A line that wraps goes on under its own start.
  const code = make("span", { style: `padding-left: ${hang}ch; text-indent: -${hang}ch` }, text);
  const line = make("div", { className: "line" }, make("i", {}, number), code);
  line.classList.toggle("suspect", here().suspects?.includes(anchor) ?? false);
  line.onclick = () => {
    if (getSelection().toString()) return;
    if (!line.nextElementSibling?.matches(".remark")) line.after(remarkBox(anchor));
    line.nextElementSibling.focus();
  };
  return marks.get(`${anchor} ${here().alias}`)?.comment ? [line, remarkBox(anchor)] : [line];
}

// Under review, a docstring that the handout gave would push the student's own lines out of sight.
function docstringOf(lines) {
  const quotes = [...lines.keys()].filter((index) => lines[index].includes('"""'));
  const isLong = quotes.length > 1 && /^\s*r?"""(?!.*""")/.test(lines[quotes[0]]);
  return isLong ? [quotes[0], quotes[1]] : [0, 0];
}

function codeOf(answer) {
  const parts = [], isWhole = !answer.shown?.length;
  for (const file of share.handIns.find((handIn) => handIn.alias === answer.alias)?.files ?? []) {
    const rows = [];
    let start = 1;
    for (const [digest, length] of file.passages) {
      const lines = isWhole || answer.shown.includes(digest) ? share.passages[digest].slice(0, length) : [];
      const [first, last] = isWhole ? [0, 0] : docstringOf(lines);
      for (const [index, text] of lines.entries()) {
        if (index <= first || index >= last) rows.push(...codeLine(text, start + index, `${digest}+${index}`));
      }
      start += length;
    }
    if (rows.length) parts.push(make("h3", {}, file.name), make("div", { dir: "ltr" }, ...rows));
  }
  return parts;
}

// The file

function saveFile() {
  const defused = (text) => text.replace(/(^|[;\t\r\n])(?=\s*[=+\-@'"＝＋－＠])/g, "$1'");
  const cell = (value) => (typeof value === "number" ? value : `"${defused(value).replaceAll('"', '""')}"`);
  const students = new Map(answers.map((answer) => [answer.id, answer.student]));
  const rows = [["student", "assignment", "item", "ticked", "adjust", "comment", "marker", "answer", "saved", "format"]];
  for (const mark of marks.values()) {
    const ticked = mark.given ? mark.ticked.join(" ") || share.nothing : "";
    const saved = mark.saved ? new Date(mark.saved).toISOString() : "";
    const subject = [students.get(mark.id) ?? mark.student, share.assignment, mark.question];
    rows.push([...subject, ticked, mark.adjust || "", mark.comment, share.marker, mark.key, saved, share.format]);
    lastFile = Math.max(lastFile, mark.saved);
  }
  const file = new Blob(["\ufeff", ...rows.map((row) => row.map(cell).join(",") + "\r\n")], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: share.file }).click();
  storeLocally("file", lastFile);
  showProgress();
}

// Drawing. Only HTML that safe_markdown.py made goes into innerHTML.

function showProgress() {
  const done = toMark.filter(isDone).length;
  Object.assign($("bar"), { max: toMark.length || 1, value: done });
  $("progress").textContent = `${done} of ${toMark.length} marked` + (unsaved() ? `, ${unsaved()} not yet in a file` : "");
  $("finished").hidden = done < toMark.length || !unsaved();
}

const nameOf = (answer) => (answer.name ? `${answer.name} (${answer.student})` : answer.student);

function labelOf(answer, index) {
  const state = isDone(answer) ? ` · ✓ ${pointsOf(answer)}` : "";
  const size = isCode(answer) ? members(answer).length : 1;
  return `${index + 1}. ${size > 1 ? `A group of ${size}` : nameOf(answer)}${state}`;
}

function showMark() {
  const answer = here(), mark = markOf(answer), question = questionOf(answer);
  $("items").querySelectorAll("input").forEach((box) => (box.checked = mark.ticked.includes(box.value)));
  if (document.activeElement !== $("adjust")) {
    $("adjust").value = mark.adjust || "";
    $("adjust").setCustomValidity("");
  }
  const unmarked = question.name === ALL_CODE ? "Click a line to comment" : "Not marked";
  $("points").textContent = mark.given ? `${pointsOf(answer)} / ${question.points}` : unmarked;
  $("why").textContent = doubtAbout(answer);
  $("changed").hidden = !doubtAbout(answer);
  $("who").selectedOptions[0].textContent = labelOf(answer, $("who").selectedIndex);
  showProgress();
}

function showReusable() {
  const own = linesOf(here());
  const rows = reusable().map((line, index) => {
    const use = make("button", { className: "use", onclick: () => toggleLine(line) }, line);
    use.setAttribute("aria-pressed", own.includes(line));
    const edit = make("button", { className: "edit", onclick: () => rewordLine(line) }, "Reword");
    return make("div", {}, index < 9 ? make("kbd", {}, index + 1) : "", use, edit);
  });
  $("reusable").replaceChildren(...rows);
  $("reuse").hidden = !rows.length;
}

function showComments() {
  $("comment").value = markOf(here()).comment;
  showReusable();
  showProgress();
}

function showQuestion() {
  const question = questionOf(here());
  $("question").value = question.name;
  $("prompt").innerHTML = question.prompt;
  $("asked").hidden = !question.prompt;
  $("side").hidden = question.name === ALL_CODE;
  $("notes").innerHTML = question.notes;
  $("guidance").hidden = !question.notes;
  $("adjust-label").textContent = question.items.length ? "Adjust by" : "Points";
  const rows = question.items.map((item, index) => {
    const box = make("input", { type: "checkbox", value: item.name, onchange: () => tick(index) });
    const weight = make("b", {}, (item.points > 0 ? "+" : "") + rounded(item.points));
    return make("label", {}, index < 9 ? make("kbd", {}, index + 1) : "", box, weight, make("span", { innerHTML: item.html }));
  });
  $("items").replaceChildren(...rows);
  const groups = leaders().filter((answer) => answer.question === question.name);
  $("who").replaceChildren(...groups.map((answer, index) => new Option(labelOf(answer, index), answers.indexOf(answer))));
}

function showAnswer() {
  const answer = here();
  if (!("text" in answer)) $("answer").replaceChildren(...codeOf(answer));
  else if (!answer.text) $("answer").replaceChildren(make("p", { className: "faint" }, "There is no written answer."));
  else if ($("typed").checked) $("answer").replaceChildren(make("pre", { className: "prose" }, answer.text));
  else $("answer").innerHTML = answer.html;
  const link = (path, index) => make("a", { href: encodeURI(path), target: "_blank" }, `Their document ${index + 1}`);
  $("answer").append(...(answer.photos ?? []).map((path) => make("img", { src: encodeURI(path), alt: "Their photo" })));
  $("answer").scrollTop = 0;
  $("papers").replaceChildren(...(answer.papers ?? []).flatMap((path, index) => [link(path, index), " "]));
  $("as-typed").hidden = !("text" in answer);
  $("others").textContent = answer.others.join(" ");
  $("others").hidden = !answer.others.length;
}

function showReview() {
  const answer = here(), group = members(), isAlone = markOf(answer).alone;
  $("accept").hidden = !isCode(answer);
  $("accept").replaceChildren(`Accept ${answer.proposed} `, make("kbd", {}, "y"));
  $("members").hidden = !isCode(answer) || (group.length < 2 && !isAlone);
  $("member").textContent = `${nameOf(answer)}, ${group.indexOf(answer) + 1} of ${group.length}`;
  $("another").hidden = group.length < 2;
  $("apart").replaceChildren(isAlone ? "Put back " : "Take out ", make("kbd", {}, "o"));
  const shown = ([label, text]) => [make("div", { className: "faint" }, label), make("pre", { className: "prose" }, text)];
  $("evidence").replaceChildren(...(answer.evidence ?? []).flatMap(shown));
}

function go(index, redraw = false) {
  if (!answers[index]) return;
  const isNewQuestion = answers[index].question !== here().question;
  position = index;
  storeLocally("place", here().id);
  if (isNewQuestion || redraw) showQuestion();
  $("who").value = answers.indexOf(members()[0]);
  leaveBox();
  showAnswer();
  showReview();
  showMark();
  showComments();
  if ($("who").getBoundingClientRect().top < 0) $("who").scrollIntoView();
}

// Keys and buttons

const leaveBox = () => $("answer").focus({ preventScroll: true });
const firstOf = (indices) => indices.find((index) => index < toMark.length && !isDone(answers[index])) ?? indices[0];
const step = (by) => go(answers.indexOf(leaders()[leaders().indexOf(members()[0]) + by]));
const goToQuestion = (name) => go(firstOf([...answers.keys()].filter((index) => answers[index].question === name)));
const amountSoFar = () => (isCode(here()) && !markOf(here()).given ? here().proposed : markOf(here()).adjust);
const nudge = (points) => give({ adjust: rounded(amountSoFar() + points) });
const enter = (box) => {
  box.focus();
  if (box === $("adjust")) box.select();
};

const BUTTONS = {
  next: () => step(1),
  back: () => step(-1),
  unmarked: () => go(firstOf(answers.map((_, ahead) => (position + ahead + 1) % answers.length))),
  full: giveFull,
  zero: () => give({ ticked: [], adjust: -questionOf(here()).start }),
  clear: () => give({ ...BLANK, comment: markOf(here()).comment }),
  keep: () => markOf(here()).given && give({}),
  accept: () => give({ adjust: here().proposed }),
  another: () => go(answers.indexOf(members()[(members().indexOf(here()) + 1) % members().length])),
  apart: toggleApart,
  save: saveFile,
};
const KEYS = {
  enter: BUTTONS.next, j: BUTTONS.next, arrowright: BUTTONS.next, k: BUTTONS.back, arrowleft: BUTTONS.back,
  u: BUTTONS.unmarked, f: BUTTONS.full, 0: BUTTONS.zero, x: BUTTONS.clear, s: BUTTONS.save, n: BUTTONS.another, o: BUTTONS.apart,
  y: () => (isCode(here()) ? BUTTONS.accept() : BUTTONS.keep()),
  l: () => (document.querySelector(".suspect") ?? document.querySelector(".line"))?.click(),
  "+": () => nudge(0.5), "=": () => nudge(0.5), "-": () => nudge(-0.5),
  a: () => enter($("adjust")),
  c: () => enter($("comment")),
  t: () => $("typed").click(),
  q: () => goToQuestion(share.questions[($("question").selectedIndex + 1) % share.questions.length].name),
  "?": () => ($("keys").open = !$("keys").open) && $("keys").scrollIntoView(),
  r: () => $("reusable").querySelector("button")?.focus(),
};
let isReusing = false; // The last key was r, so a digit means a comment.

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.key === "Shift") return;
  const key = event.key.toLowerCase(), target = event.target, wasReusing = isReusing;
  const isTyping = target.matches("textarea, #adjust, .remark");
  isReusing = key === "r" && !isTyping;
  let action = KEYS[key];
  if (key === "escape" || (isTyping && key === "enter" && !event.shiftKey)) {
    action = () => (leaveBox(), showMark(), showReusable());
  } else if (isTyping || target.matches("select") || (key === "enter" && target.matches("button, a, summary"))) {
    return;
  } else if (/^[1-9]$/.test(key)) {
    action = wasReusing ? () => reusable()[key - 1] && toggleLine(reusable()[key - 1]) : () => tick(key - 1);
  }
  if (!action) return;
  event.preventDefault();
  action();
}

function listen() {
  for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = () => (action(), leaveBox());
  $("question").onchange = () => goToQuestion($("question").value);
  $("who").onchange = () => go(Number($("who").value));
  $("typed").onchange = showAnswer;
  $("adjust").onfocus = () => (beforeTyping = markOf(here()));
  $("adjust").oninput = typeAmount;
  $("comment").oninput = () => (reviseGroup(() => ({ comment: $("comment").value })), showProgress());
  addEventListener("keydown", onKey);
  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(`${share.store}/mark/`) || !event.newValue) return;
    remember(JSON.parse(event.newValue)); // The same page is open in another tab.
    showQuestion();
    $("who").value = answers.indexOf(members()[0]);
    showMark();
    showComments();
  });
  addEventListener("beforeunload", (event) => !$("no-storage").hidden && unsaved() && event.preventDefault());
}

async function start() {
  for (const answer of answers) if (answer.mark) remember({ ...answer.mark, ...about(answer), returned: true });
  for (const remark of share.lineComments) remember({ ...BLANK, ...remark, returned: true });
  const [local, durable] = await Promise.allSettled([Promise.resolve().then(readLocally), readDatabase()]);
  $("no-storage").hidden = local.status === "fulfilled" || durable.status === "fulfilled";
  $("empty").hidden = answers.length > 0;
  $("save").onclick = saveFile;
  if (!answers.length) return;
  $("work").hidden = false;
  $("question").append(...share.questions.map((question) => new Option(question.name)));
  listen();
  const place = answers.findIndex((answer) => answer.id === local.value);
  go(place < 0 ? firstOf([...answers.keys()]) : place, true);
}

start();
