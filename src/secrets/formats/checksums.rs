//! The public checks by which a mistyped or made-up token is told from a real one. Each takes the
//! whole token and the part after its prefix, both ASCII.

use serde_json::Value;

use crate::secrets::wrapped;

const DIGITS_FIRST: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

fn crc(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

/// GitHub and npm. Longer tokens have no published checksum.
pub fn github(_: &str, body: &str) -> bool {
    let digit = |byte| {
        DIGITS_FIRST
            .iter()
            .position(|digit| *digit == byte)
            .unwrap_or(0) as u64
    };
    body.len() != 36
        || body[30..]
            .bytes()
            .fold(0, |number, byte| number * 62 + digit(byte))
            == u64::from(crc(&body[..30]))
}

/// Only the routable form, which has dots, carries one.
pub fn gitlab(token: &str, body: &str) -> bool {
    let (checked, sum) = token.split_at(token.len() - 7);
    !body.contains('.') || u32::from_str_radix(sum, 36) == Ok(crc(checked))
}

pub fn atlassian(token: &str, _: &str) -> bool {
    let (checked, sum) = token.split_at(token.len() - 8);
    u32::from_str_radix(sum, 16) == Ok(crc(checked))
}

pub fn grafana(token: &str, _: &str) -> bool {
    token
        .rsplit_once('_')
        .is_some_and(|(checked, sum)| u32::from_str_radix(sum, 16) == Ok(crc(checked).swap_bytes()))
}

pub fn bech32(token: &str, _: &str) -> bool {
    bech32::decode(token).is_ok()
}

/// A real one decodes, and is neither the well-known sample nor a key meant for browsers.
pub fn jwt(token: &str, _: &str) -> bool {
    let mut parts = token
        .split('.')
        .map(|part| serde_json::from_str::<Value>(&wrapped::decode(part)?).ok());
    let (Some(Some(header)), Some(Some(claims))) = (parts.next(), parts.next()) else {
        return false;
    };
    let is_sample = claims["sub"] == "1234567890"
        || claims["name"] == "John Doe"
        || claims["iss"] == "joe"
        || claims["iss"] == "supabase-demo";
    header["alg"] != "none" && !is_sample && claims["role"] != "anon"
}
