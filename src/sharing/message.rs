//! What a front and its host tell each other: one line of JSON each. Both are the same build, so there is no version.

use std::io;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;

use crate::activity::Progress;
use crate::files::Intention;
use crate::guard::Occasion;
use crate::tools::MAX_CALL_BYTES;
use crate::workspace::Settings;

const MAX_LINE_BYTES: u64 = 2 * MAX_CALL_BYTES as u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Call {
        tool: String,
        #[serde(deserialize_with = "at_own_depth")]
        arguments: Map<String, Value>,
        /// All pages of a writing tool's reply.
        is_whole: bool,
    },
    Fate(Intention),
    Guard(Occasion),
    /// A git revision.
    Since(String),
}

/// What a front means for the life of its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stay {
    /// An MCP client, with which it may end.
    Lasting,
    /// A hook or a shell, for whose next call it waits.
    Returning,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    Hello(Box<Settings>, Stay),
    Ask(u64, Request),
    Cancel(u64),
    /// The commit that was announced may begin.
    Consent(u64),
    Bye,
    /// In place of `Hello`. Every version must go on spelling it so, since it also comes from others.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToFront {
    Welcome,
    /// The front has other rights than the host.
    Refused,
    Answer(u64, Value),
    Intends(u64, Intention),
    /// Sent while any request is open, also as a sign of life.
    Busy(Option<Progress>),
    Log(String),
}

/// The envelope must not count toward the parser's limit on nesting.
fn at_own_depth<'de, D: Deserializer<'de>>(input: D) -> Result<Map<String, Value>, D::Error> {
    serde_json::from_str(<&RawValue>::deserialize(input)?.get()).map_err(D::Error::custom)
}

/// `None` once the other side has gone, or has sent what is no message.
pub async fn receive<T: DeserializeOwned>(input: &mut (impl AsyncBufRead + Unpin)) -> Option<T> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok()?;
    serde_json::from_slice(line.strip_suffix(b"\n")?).ok()
}

pub async fn send(output: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line).await
}

/// Until the other side has gone, or every sender has.
pub async fn send_all(output: &mut (impl AsyncWrite + Unpin), mut messages: mpsc::UnboundedReceiver<impl Serialize>) {
    while let Some(message) = messages.recv().await
        && send(output, &message).await.is_ok()
    {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_line_is_refused_or_is_a_message_that_can_be_sent_on() {
        let samples = [
            r#"{"Ask":[7,{"Call":{"tool":"edit","arguments":{"edits":[{"op":"ñ"}]},"is_whole":true}}]}"#,
            r#"{"Ask":[1,{"Fate":{"grade":"clean","files":[["a.py",[null,"0f"]]]}}]}"#,
            r#"{"Cancel":3}"#,
            r#""Stop""#,
        ];
        let read = |line: &str| futures::executor::block_on(receive::<ToHost>(&mut format!("{line}\n").as_bytes()));
        assert!(samples.iter().all(|sample| read(sample).is_some()));
        crate::fuzz::run(&samples, |line| {
            assert!(read(line).is_none_or(|message| read(&serde_json::to_string(&message).unwrap()).is_some()));
        });
    }

    #[test]
    fn arguments_may_nest_as_deep_as_they_could_with_no_envelope() {
        let arguments = serde_json::from_str(&format!("{{\"a\":{}{}}}", "[".repeat(125), "]".repeat(125))).unwrap();
        let message = ToHost::Ask(1, Request::Call { tool: "edit".to_owned(), arguments, is_whole: false });
        assert!(serde_json::from_slice::<ToHost>(&serde_json::to_vec(&message).unwrap()).is_ok());
    }
}
