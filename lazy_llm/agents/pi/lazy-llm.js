// Tells lazy-llm which conversation this pi shows, in a file named for its process,
// and adds to a prompt the images that lazy-llm has named in it.
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const state = process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
const folder = join(state, "lazy-llm", "pi");
const path = join(folder, `${process.pid}.json`);
const remove = () => fs.rmSync(path, { force: true });
const IMAGE = /\(image: (\/[^\n]*?\/lazy-llm\/images\/lent\/[\w-]+\/[\w-]+\.(png|jpeg|gif|webp))\)/g;

export default function (pi) {
  // It may be both installed and named on the command line.
  if ((globalThis.lazyLlmExtension ??= import.meta.url) !== import.meta.url) return;
  const config = process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=\/)/, homedir()); // or --agent-dir
  const report = { version: 1, program: process.argv[1], config, busy: false, dialogs: 0 };
  const on = (event, news) =>
    pi.on(event, (details, ctx) => {
      if (ctx.mode !== "tui") return;
      try {
        Object.assign(report, news(details, ctx.sessionManager));
        fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
        fs.writeFileSync(`${path}.new`, JSON.stringify(report));
        fs.renameSync(`${path}.new`, path);
        process.off("exit", remove).on("exit", remove);
      } catch {} // lazy-llm then goes by the screen
    });
  const place = (_, session) => ({
    file: session.getSessionFile() ?? null,
    leaf: session.getLeafId(),
    last: session.getEntries().at(-1)?.id,
  });
  on("session_start", place);
  on("session_tree", place);
  on("agent_start", () => ({ busy: true }));
  on("agent_settled", () => ({ busy: false }));
  on("ui_prompt_start", ({ kind }) => ({ asks: kind === "custom" }));
  on("ui_prompt_end", () => ({ asks: false, dialogs: report.dialogs + 1 }));
  pi.on("input", ({ text, images = [] }) => {
    const paths = new Map([...text.matchAll(IMAGE)].map(([, file, format]) => [file, format]));
    const ours = [...paths]
      .filter(([file]) => fs.existsSync(file))
      .map(([file, format]) => ({
        type: "image",
        data: fs.readFileSync(file, "base64"),
        mimeType: `image/${format}`,
      }));
    if (ours.length) return { action: "transform", text, images: [...images, ...ours] };
  });
  pi.registerCommand("resume-file", {
    description: "Resume the session in this file (from lazy-llm)",
    handler: async (file, ctx) => {
      if (fs.existsSync(file.trim())) await ctx.switchSession(file.trim());
      else ctx.ui.notify(`No such file: ${file}`, "error");
    },
  });
}
