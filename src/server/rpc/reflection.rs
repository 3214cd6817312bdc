//! The standard reflection service. tonic's ends the stream at the first unknown name.

use std::sync::LazyLock;

use futures_util::{Stream, TryStreamExt};
use prost::Message;
use prost_types::{DescriptorProto, FileDescriptorProto, FileDescriptorSet};
use tonic::{Code, Status};
use tonic_reflection::pb::{
    v1::{
        self, server_reflection_request::MessageRequest,
        server_reflection_response::MessageResponse,
    },
    v1alpha,
};

/// The contracts with their comments, and the details that a status may carry.
static FILES: LazyLock<Vec<FileDescriptorProto>> = LazyLock::new(|| {
    let ours = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
    [
        ours,
        v1::FILE_DESCRIPTOR_SET,
        v1alpha::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ]
    .into_iter()
    .flat_map(|set| FileDescriptorSet::decode(set).expect("a compiler wrote it").file)
    .collect()
});

pub fn replies(
    requests: impl Stream<Item = Result<v1::ServerReflectionRequest, Status>>,
) -> impl Stream<Item = Result<v1::ServerReflectionResponse, Status>> {
    requests.map_ok(|request| {
        let unknown = MessageResponse::ErrorResponse(v1::ErrorResponse {
            error_code: Code::NotFound.into(),
            error_message: "the server has no such file, symbol or extension".to_owned(),
        });
        let response = request.message_request.as_ref().and_then(look_up).unwrap_or(unknown);
        v1::ServerReflectionResponse {
            valid_host: request.host.clone(),
            original_request: Some(request),
            message_response: Some(response),
        }
    })
}

fn look_up(request: &MessageRequest) -> Option<MessageResponse> {
    let named = |name: &str| FILES.iter().find(|file| file.name() == name);
    let declaring = |symbol: &str| FILES.iter().find(|file| declares(file, symbol));
    let file = match request {
        MessageRequest::FileByFilename(name) => named(name)?,
        MessageRequest::FileContainingSymbol(symbol) => declaring(symbol)?,
        // None of the files has an extension.
        MessageRequest::FileContainingExtension(_) => return None,
        MessageRequest::AllExtensionNumbersOfType(name) => {
            let base_type_name = declaring(name).map(|_| name.clone())?;
            let none = v1::ExtensionNumberResponse { base_type_name, extension_number: Vec::new() };
            return Some(MessageResponse::AllExtensionNumbersResponse(none));
        }
        MessageRequest::ListServices(_) => {
            let names = FILES.iter().flat_map(|file| {
                file.service.iter().map(|service| format!("{}.{}", file.package(), service.name()))
            });
            let service = names.map(|name| v1::ServiceResponse { name }).collect();
            return Some(MessageResponse::ListServicesResponse(v1::ListServiceResponse {
                service,
            }));
        }
    };
    let imports = file.dependency.iter().filter_map(|name| named(name));
    let file_descriptor_proto =
        [file].into_iter().chain(imports).map(Message::encode_to_vec).collect();
    Some(MessageResponse::FileDescriptorResponse(v1::FileDescriptorResponse {
        file_descriptor_proto,
    }))
}

fn declares(file: &FileDescriptorProto, symbol: &str) -> bool {
    let Some(name) = inside(file.package(), symbol) else { return false };
    let in_service = file.service.iter().any(|service| {
        has(service.name(), name, |method| {
            service.method.iter().any(|known| known.name() == method)
        })
    });
    in_service || declares_type(&file.message_type, &file.enum_type, name)
}

fn declares_type(
    messages: &[DescriptorProto],
    enums: &[prost_types::EnumDescriptorProto],
    name: &str,
) -> bool {
    let in_message = |message: &DescriptorProto| {
        has(message.name(), name, |member| {
            message.field.iter().any(|field| field.name() == member)
                || message.oneof_decl.iter().any(|oneof| oneof.name() == member)
                || declares_type(&message.nested_type, &message.enum_type, member)
        })
    };
    messages.iter().any(in_message)
        || enums.iter().any(|declared| {
            let is_value = |name: &str| declared.value.iter().any(|value| value.name() == name);
            is_value(name) || has(declared.name(), name, is_value)
        })
}

/// Whether `name` is `scope` itself, or one of its members.
fn has(scope: &str, name: &str, is_member: impl Fn(&str) -> bool) -> bool {
    name == scope || inside(scope, name).is_some_and(is_member)
}

fn inside<'a>(scope: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(scope)?.strip_prefix('.')
}
