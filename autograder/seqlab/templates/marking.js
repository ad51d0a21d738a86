"use strict";
// A marker's page. `share` comes from reports/marking.py, and marks/markers.py reads the file that this saves.
const $ = (id) => document.getElementById(id);
const share = JSON.parse($("share").textContent);
const answers = share.answers;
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
  lastFile = JSON.parse(localStorage.getItem(`${share.store}/file`)) ?? 0;
  return JSON.parse(localStorage.getItem(`${share.store}/place`));
}

async function readDatabase() {
  const answerTo = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
    });
  const opening = indexedDB.open(share.store, share.format);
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

function doubtAbout(answer) {
  const mark = markOf(answer);
  if (mark.given && mark.key !== answer.key) return "This answer has changed since you marked it.";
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
  revise(here(), { given: true, key: here().key, ticked: tickedItems(here()).map((item) => item.name), ...changes });
  showMark();
}

function tick(index) {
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

// Reusable comments are the lines of all the comments on one question.

const linesOf = (answer) => markOf(answer).comment.split("\n").map((line) => line.trim()).filter(Boolean);
const siblings = () => answers.filter((answer) => answer.question === here().question);
const reusable = () => [...new Set(siblings().flatMap(linesOf))];

function toggleLine(line) {
  const lines = linesOf(here());
  revise(here(), { comment: (lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line]).join("\n") });
  showComments();
  leaveBox();
}

function rewordLine(line) {
  const users = siblings().filter((answer) => linesOf(answer).includes(line));
  const wording = prompt(`Reword this wherever it is used (${users.length}):`, line)?.trim();
  if (!wording) return;
  for (const answer of users) {
    revise(answer, { comment: linesOf(answer).map((other) => (other === line ? wording : other)).join("\n") });
  }
  showComments();
  leaveBox();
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
  const done = answers.filter(isDone).length;
  Object.assign($("bar"), { max: answers.length, value: done });
  $("progress").textContent = `${done} of ${answers.length} marked` + (unsaved() ? `, ${unsaved()} not yet in a file` : "");
  $("finished").hidden = done < answers.length || !unsaved();
}

function labelOf(answer, index) {
  const state = isDone(answer) ? ` · ✓ ${pointsOf(answer)}` : "";
  return `${index + 1}. ${answer.name ? `${answer.name} (${answer.student})` : answer.student}${state}`;
}

function showMark() {
  const answer = here(), mark = markOf(answer), question = questionOf(answer);
  $("items").querySelectorAll("input").forEach((box) => (box.checked = mark.ticked.includes(box.value)));
  if (document.activeElement !== $("adjust")) $("adjust").value = mark.adjust || "";
  $("points").textContent = mark.given ? `${pointsOf(answer)} / ${question.points}` : "Not marked";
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
  $("notes").innerHTML = question.notes;
  $("guidance").hidden = !question.notes;
  $("adjust-label").textContent = question.items.length ? "Adjust by" : "Points";
  const rows = question.items.map((item, index) => {
    const box = make("input", { type: "checkbox", value: item.name, onchange: () => tick(index) });
    const weight = make("b", {}, (item.points > 0 ? "+" : "") + rounded(item.points));
    return make("label", {}, index < 9 ? make("kbd", {}, index + 1) : "", box, weight, make("span", { innerHTML: item.html }));
  });
  $("items").replaceChildren(...rows);
  $("who").replaceChildren(...siblings().map((answer, index) => new Option(labelOf(answer, index), answers.indexOf(answer))));
}

function showAnswer() {
  const answer = here();
  if (!answer.text) $("answer").replaceChildren(make("p", { className: "faint" }, "There is no written answer."));
  else if ($("typed").checked) $("answer").replaceChildren(make("pre", { className: "prose" }, answer.text));
  else $("answer").innerHTML = answer.html;
  const link = (path, index) => make("a", { href: encodeURI(path), target: "_blank" }, `Their PDF ${index + 1}`);
  $("papers").replaceChildren(...answer.papers.flatMap((path, index) => [link(path, index), " "]));
  $("others").textContent = answer.others.join(" ");
  $("others").hidden = !answer.others.length;
}

function go(index, redraw = false) {
  if (!answers[index]) return;
  const isNewQuestion = answers[index].question !== here().question;
  position = index;
  storeLocally("place", here().id);
  if (isNewQuestion || redraw) showQuestion();
  $("who").value = index;
  leaveBox();
  showAnswer();
  showMark();
  showComments();
  if ($("who").getBoundingClientRect().top < 0) $("who").scrollIntoView();
}

// Keys and buttons

const leaveBox = () => $("answer").focus({ preventScroll: true });
const firstOf = (indices) => indices.find((index) => !isDone(answers[index])) ?? indices[0];
const goToQuestion = (name) => go(firstOf([...answers.keys()].filter((index) => answers[index].question === name)));
const nudge = (points) => give({ adjust: rounded(markOf(here()).adjust + points) });
const enter = (box) => {
  box.focus();
  if (box.type === "number") box.select();
};

const BUTTONS = {
  next: () => go(position + 1),
  back: () => go(position - 1),
  unmarked: () => go(firstOf(answers.map((_, step) => (position + step + 1) % answers.length))),
  full: giveFull,
  zero: () => give({ ticked: [], adjust: -questionOf(here()).start }),
  clear: () => give({ ...BLANK, comment: markOf(here()).comment }),
  keep: () => markOf(here()).given && give({}),
  save: saveFile,
};
const KEYS = {
  enter: BUTTONS.next, j: BUTTONS.next, arrowright: BUTTONS.next, k: BUTTONS.back, arrowleft: BUTTONS.back,
  u: BUTTONS.unmarked, f: BUTTONS.full, 0: BUTTONS.zero, x: BUTTONS.clear, y: BUTTONS.keep, s: BUTTONS.save,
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
  const isTyping = target.matches("textarea, [type=number]");
  isReusing = key === "r" && !isTyping;
  let action = KEYS[key];
  if (key === "escape" || (isTyping && key === "enter" && !event.shiftKey)) {
    action = () => (leaveBox(), showReusable());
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
  $("adjust").oninput = () => {
    const most = questionOf(here()).points;
    give({ adjust: Math.min(Math.max(rounded($("adjust").valueAsNumber || 0), -most), most) });
  };
  $("comment").oninput = () => (revise(here(), { comment: $("comment").value }), showProgress());
  addEventListener("keydown", onKey);
  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(`${share.store}/mark/`) || !event.newValue) return;
    remember(JSON.parse(event.newValue)); // The same page is open in another tab.
    showQuestion();
    $("who").value = position;
    showMark();
    showComments();
  });
  addEventListener("beforeunload", (event) => !$("no-storage").hidden && unsaved() && event.preventDefault());
}

async function start() {
  for (const answer of answers) if (answer.mark) remember({ ...answer.mark, ...about(answer), returned: true });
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
