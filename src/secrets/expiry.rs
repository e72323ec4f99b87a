//! Credentials that say when they expire. Once that time has passed they open nothing, so they warn at most.
//! The clock can thus lower a finding, but never raise one or change its fingerprint.

use std::ops::Range;
use std::time::{SystemTime, UNIX_EPOCH};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::addresses::{MAX_URL, SIGNED_URL, ends_address};
use super::{Findings, armour, formats, keys, window, wrapped};
use crate::base::paths;

const DAY: u64 = 24 * 60 * 60;
/// For clocks that disagree, and services that allow for them.
const GRACE: u64 = DAY;
/// The longest that S3 and Google let a signature last from its date.
const LONGEST_SIGNATURE: u64 = 7 * DAY;
/// These make up a link's signature. Any other key in the same link outlives it.
#[rustfmt::skip]
const SIGNING_PARAMETERS: &[&str] = &[
    "sig", "Signature", "AWSAccessKeyId", "OSSAccessKeyId", "X-Amz-Signature", "X-Amz-Credential",
    "X-Amz-Security-Token", "x-amz-security-token", "X-Goog-Signature", "signature", "token",
];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "svg", "mp4", "mov"];

pub fn lower_expired(findings: &mut Findings) {
    let text = findings.text;
    let is_illustration = !findings.matches.is_empty() && findings.is_illustration();
    findings.matches.retain_mut(|found| {
        if !can_expire(found.kind) {
            return true;
        }
        let value = &text[found.span.clone()];
        let (lead, rest) = link_around(text, &found.span);
        let of_token = of_jwt(value);
        let expiry = of_token.or_else(|| of_link(lead, value, rest));
        // Editors, chats and image servers leave such links wherever a picture is shown.
        let address = lead.split_once('?').map_or("", |(address, _)| address);
        let is_picture = PICTURES.contains(&paths::extension(address));
        // Unlike Azure's, such a signature opens only the one file.
        let opens_one_file = found.kind == SIGNED_URL && !found.sure;
        if !expiry.is_some_and(is_past) {
            return !(is_picture && opens_one_file);
        }
        let is_spent = of_token.is_none() && !found.sure;
        found.sure = false;
        found.kind = match of_token {
            Some(_) => "expired token",
            None => "expired signed URL",
        };
        !(is_illustration || is_picture || is_spent)
    });
}

/// A private key never expires, and a provider's token outlives a link that carries it.
fn can_expire(kind: &str) -> bool {
    let is_token = formats::has_own_sign(kind) && !kind.ends_with("key id");
    !is_token && ![armour::KIND, keys::KIND, wrapped::KIND].contains(&kind)
}

fn is_past(expiry: u64) -> bool {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    // Some services write 0 for never.
    expiry > 0 && now.is_ok_and(|now| expiry.saturating_add(GRACE) < now.as_secs())
}

/// The unbroken text before and after the span.
fn link_around<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, &'a str) {
    let near = window(text, span, MAX_URL);
    let lead = text[near.start..span.start].rsplit(ends_address).next();
    let rest = text[span.end..near.end].split(ends_address).next();
    (lead.unwrap_or_default(), rest.unwrap_or_default())
}

fn of_jwt(value: &str) -> Option<u64> {
    let claims = value.strip_prefix("eyJ")?.split('.').nth(1)?;
    let claims: Value = serde_json::from_str(&wrapped::decode(claims)?).ok()?;
    Some(claims["exp"].as_f64()? as u64)
}

/// When the link ends, if `value` is its signature or holds it.
fn of_link(lead: &str, value: &str, rest: &str) -> Option<u64> {
    let name = lead.strip_suffix('=').or(lead.strip_suffix("%3D"));
    let is_signature = |name: &str| {
        let mut leads = SIGNING_PARAMETERS
            .iter()
            .filter_map(|it| name.strip_suffix(it));
        leads.any(|lead| !lead.ends_with(['_', '-']))
    };
    if !name.is_some_and(is_signature) && !value.contains("sig=") {
        return None;
    }
    // A list of links may have no space between them.
    let lead = lead.rsplit('?').next().unwrap_or(lead);
    let rest = rest.split("://").next().unwrap_or(rest);
    let query = [lead, value, rest].concat().replace("\\u0026", "&");
    let query = percent_decode_str(&query).decode_utf8_lossy();
    query
        .split(['?', '&', ';', ',', '\\'])
        .find_map(|parameter| match parameter.split_once('=')? {
            // A shorter number is a duration.
            ("se" | "e" | "exp" | "Expires" | "expires", time) if time.len() >= 10 => {
                time.parse().ok().or_else(|| end_of_day(time))
            }
            ("X-Amz-Date" | "X-Goog-Date", time) => Some(end_of_day(time)? + LONGEST_SIGNATURE),
            ("Policy", policy) => of_cloudfront_policy(policy),
            _ => None,
        })
}

/// For a time that starts as `2027-01-31` or `20270131`.
fn end_of_day(time: &str) -> Option<u64> {
    let digits = time.replace('-', "");
    let (year, month, day) = (digits.get(..4)?, digits.get(4..6)?, digits.get(6..8)?);
    let end = humantime::parse_rfc3339(&format!("{year}-{month}-{day}T23:59:59Z")).ok()?;
    Some(end.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

fn of_cloudfront_policy(policy: &str) -> Option<u64> {
    let plain = wrapped::decode(&policy.trim_end_matches('_').replace('~', "/"))?;
    let policy: Value = serde_json::from_str(&plain).ok()?;
    policy["Statement"][0]["Condition"]["DateLessThan"]["AWS:EpochTime"].as_u64()
}
