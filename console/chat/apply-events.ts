import type { ConversationWithMessages } from '../../shared/contracts/chat.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'

export function applyToConversation(
  conversation: ConversationWithMessages,
  events: StreamEvent[],
): ConversationWithMessages {
  const messages = new Map(conversation.messages.map((message) => [message.id, message]))
  for (const event of events) {
    if (event.type === 'message.created' || event.type === 'message.finished') {
      messages.set(event.data.id, event.data)
    }
    if (event.type !== 'message.delta') continue
    const message = messages.get(event.data.messageId)
    if (message) messages.set(message.id, { ...message, content: message.content + event.data.text })
  }
  return { ...conversation, messages: [...messages.values()] }
}
