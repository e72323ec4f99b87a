export const Banister = async ({ client, directory }) => {
  const sentBack = new Set();

  const tell = (message) =>
    client.tui.showToast({ body: { message, variant: "warning" } });
  const send = (session, name, fields) =>
    callHook(
      {
        client: "opencode",
        hook_event_name: name,
        session_id: session,
        cwd: directory,
        ...fields,
      },
      tell,
    );

  // The turn has already ended, so red work starts another.
  async function checkWork(id) {
    const path = { id };
    const session = await client.session.get({ path });
    const messages = await client.session.messages({ path });
    const last = messages.data?.at(-1);
    const isFinished = last?.info.role === "assistant" && !last.info.error;
    if (session.data?.parentID || !isFinished) return;
    const answer = await send(id, "Stop", {
      stop_hook_active: sentBack.delete(id),
      last_assistant_message: textOf(last.parts),
    });
    if (answer.decision !== "block") return;
    sentBack.add(id);
    const { agent, providerID, modelID } = last.info;
    const parts = [{ type: "text", text: answer.reason }];
    const body = { agent, model: { providerID, modelID }, parts };
    await client.session.promptAsync({ path, body });
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      await send(sessionID, "SessionStart");
      const prompt = textOf(parts);
      const answer = await send(sessionID, "UserPromptSubmit", { prompt });
      if (answer.decision !== "block") return;
      tell(answer.reason);
      throw new Error(answer.reason);
    },

    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const call = { tool_name: tool, tool_input: args };
      const answer = await send(sessionID, "PreToolUse", call);
      if (answer.permissionDecision === "deny") {
        throw new Error(answer.permissionDecisionReason);
      }
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      if (!result) return;
      // An MCP tool gives `content`, and any other `output`.
      const { output, content } = result;
      const answer = await send(sessionID, "PostToolUse", {
        tool_name: tool,
        tool_input: args,
        tool_response: { output, content },
      });
      Object.assign(result, answer.updatedToolOutput);
    },

    event: async ({ event }) => {
      if (event.type === "session.idle") {
        await checkWork(event.properties.sessionID);
      }
    },
  };
};
