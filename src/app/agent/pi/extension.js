export default function banister(pi) {
  let isSentBack = false;

  const tell = (context, text) =>
    context.hasUI ? context.ui.notify(text, "warning") : console.error(text);
  const send = (context, name, fields) =>
    callHook(
      {
        client: "pi",
        hook_event_name: name,
        session_id: context.sessionManager.getSessionId(),
        cwd: context.cwd,
        can_ask: context.hasUI,
        ...fields,
      },
      (text) => tell(context, text),
    );

  pi.on("session_start", async (_event, context) => {
    await send(context, "SessionStart");
  });

  pi.on("input", async ({ text }, context) => {
    isSentBack = false;
    const answer = await send(context, "UserPromptSubmit", { prompt: text });
    if (answer.decision !== "block") return undefined;
    tell(context, answer.reason);
    return { action: "handled" };
  });

  pi.on("tool_call", async ({ toolName, input }, context) => {
    const call = { tool_name: toolName, tool_input: input };
    const answer = await send(context, "PreToolUse", call);
    const reason = answer.permissionDecisionReason;
    const isRefused =
      answer.permissionDecision === "ask"
        ? !(await context.ui.confirm("Run this call?", reason))
        : answer.permissionDecision === "deny";
    return isRefused ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const { content, structuredContent } = event;
    const answer = await send(context, "PostToolUse", {
      tool_name: event.toolName,
      tool_input: event.input,
      tool_response: { content, structuredContent },
    });
    return answer.updatedToolOutput;
  });

  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return undefined;
    const messages = event.context.llmMessages;
    const last = messages.findLast(({ role }) => role === "assistant");
    const answer = await send(context, "Stop", {
      stop_hook_active: isSentBack,
      last_assistant_message: textOf(last?.content),
    });
    isSentBack = answer.decision === "block";
    if (!isSentBack) return undefined;
    const entry = {
      type: "custom_message",
      customType: "banister",
      content: answer.reason,
      display: true,
    };
    return { entries: [...event.entries, entry], continue: true };
  });
}
