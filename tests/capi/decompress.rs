//! decompress INPUT OUTPUT: the C API from Rust, with declarations written as a user's would be.
use std::ffi::CStr;
use std::os::raw::{c_char, c_void};
use std::{env, fs, ptr, slice};

#[repr(C)]
struct DeviceOptions {
    struct_size: u64,
    threads: u32,
    unused: u32,
}

#[repr(C)]
struct DecompressOptions {
    struct_size: u64,
    verify_checksums: u32,
    trailing: u32,
    max_output_bytes: u64,
    dictionaries: *const c_void,
}

#[link(name = "zlane")]
extern "C" {
    fn zlane_last_error() -> *const c_char;
    fn zlane_device_open(
        id: *const c_char,
        options: &DeviceOptions,
        device: &mut *mut c_void,
    ) -> u32;
    fn zlane_device_destroy(device: *mut c_void);
    fn zlane_decompress(
        device: *const c_void,
        input: *const u8,
        input_size: usize,
        options: &DecompressOptions,
        content: &mut *mut c_void,
    ) -> u32;
    fn zlane_content_get(content: *const c_void, data: &mut *const u8, size: &mut usize) -> u32;
    fn zlane_content_destroy(content: *mut c_void);
}

fn check(code: u32) -> Result<(), String> {
    if code == 0 {
        return Ok(());
    }
    let message = unsafe { CStr::from_ptr(zlane_last_error()) };
    Err(format!("code {code}: {}", message.to_string_lossy()))
}

fn decompress(input: &[u8]) -> Result<Vec<u8>, String> {
    let device_options = DeviceOptions {
        struct_size: 16,
        threads: 2,
        unused: 0,
    };
    let options = DecompressOptions {
        struct_size: 32,
        verify_checksums: 1,
        trailing: 0,
        max_output_bytes: u64::MAX,
        dictionaries: ptr::null(),
    };
    let id = *b"cpu\0";
    let (mut device, mut content) = (ptr::null_mut(), ptr::null_mut());
    let (mut data, mut size) = (ptr::null(), 0);
    unsafe {
        check(zlane_device_open(
            id.as_ptr().cast(),
            &device_options,
            &mut device,
        ))?;
        let code = zlane_decompress(device, input.as_ptr(), input.len(), &options, &mut content);
        zlane_device_destroy(device);
        check(code)?;
        check(zlane_content_get(content, &mut data, &mut size))?;
        let bytes = match size {
            0 => Vec::new(),
            _ => slice::from_raw_parts(data, size).to_vec(),
        };
        zlane_content_destroy(content);
        Ok(bytes)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<String> = env::args().collect();
    Ok(fs::write(&paths[2], decompress(&fs::read(&paths[1])?)?)?)
}
