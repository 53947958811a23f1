namespace DuskMsg
{
    /// <summary>Messages to and from the JSON form, which converts back to exactly the same bytes.</summary>
    public static class JsonForm
    {
        /// <summary>Returns a message as one line, which is safe in a terminal. It shows secrets too.</summary>
        public static string ToJson(this Message message) => JsonPrinter.Print(message);

        /// <summary>Returns the message that one object in the JSON form stands for.</summary>
        /// <exception cref="DuskException">The text is anything else.</exception>
        public static StoredMessage Parse(string json, Limits limits = default)
        {
            long longest = 32L * limits.MaxSize + 4096;
            if (json.Length > longest)
            {
                throw new DuskException(ErrorCode.TooLarge, $"the text of a message has at most {longest} characters");
            }
            // A list is an object and an array. A map inside the last one takes four more levels.
            JsonValue value = JsonParser.Parse(json.TrimStart('\ufeff'), 2 * limits.MaxDepth + 4);
            var writer = new Writer();
            byte name = JsonAssembler.NameOf(value);
            writer.WriteWhole(name, value, static (writer, _, message) => JsonAssembler.WriteMessage(writer, message), isTyped: false);
            return Message.Parse(writer.Written, limits).Store();
        }
    }
}
