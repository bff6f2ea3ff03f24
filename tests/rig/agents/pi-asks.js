// What pi's users get from extensions: permissions, questions and a to-do list.
// RIG_UNATTENDED=1 turns the permissions off.
const OTHER = "Other";
const said = (text) => ({ content: [{ type: "text", text }], details: {} });

async function ask({ questions }, ui) {
  const answers = [];
  for (const [at, { question, options }] of questions.entries()) {
    const title = `${question} (${at + 1}/${questions.length})`;
    let answer = await ui.select(title, [...options.map((one) => one.label), OTHER]);
    if (answer === OTHER) answer = await ui.input(title);
    if (answer === undefined) return "The user did not answer.";
    answers.push(`${question} ${answer}`);
  }
  return answers.join("\n");
}

export default function (pi) {
  const tool = (name, run) =>
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {} },
      execute: async (_id, input, _signal, _update, ctx) => said(await run(input, ctx.ui)),
    });
  tool("rig_ask", ask);
  tool("rig_todo", () => "Noted.");

  pi.on("tool_call", async ({ toolName }, ctx) => {
    if (process.env.RIG_UNATTENDED || !["bash", "edit", "write"].includes(toolName)) return;
    if (!(await ctx.ui.confirm("Allow this call?", `The model wants to use ${toolName}.`))) {
      return { block: true, reason: "The user refused." };
    }
  });
}
