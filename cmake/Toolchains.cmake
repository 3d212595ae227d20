# Finds each GPU backend's toolchain, sets ZLANE_WITH_CUDA, _VULKAN, _WEBGPU and _D3D12, and says what will be built.
function(zlane_choose_backend name found needs)
  set(ZLANE_WITH_${name} 0 PARENT_SCOPE)
  if(NOT ZLANE_${name})
    message(STATUS "zlane: ${name} backend: no (turned off)")
  elseif(found)
    message(STATUS "zlane: ${name} backend: yes")
    set(ZLANE_WITH_${name} 1 PARENT_SCOPE)
  elseif(ZLANE_${name} STREQUAL "AUTO")
    message(STATUS "zlane: ${name} backend: no (needs ${needs})")
  else()
    message(FATAL_ERROR "ZLANE_${name} is on, and needs ${needs}")
  endif()
endfunction()

if(ZLANE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
zlane_choose_backend(CUDA "${CUDAToolkit_FOUND}" "the CUDA toolkit, 12 or later")

set(architectures 75 80 87 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100 120)  # Blackwell, which older toolkits do not know.
endif()
set(ZLANE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "Machine code to embed, oldest first; the last also as PTX")

if(ZLANE_VULKAN OR ZLANE_WEBGPU OR ZLANE_D3D12)
  find_program(ZLANE_GLSLANG NAMES glslang glslangValidator HINTS $ENV{VULKAN_SDK}/bin)
endif()

set(vulkan_found FALSE)
if(ZLANE_VULKAN)
  find_path(ZLANE_VULKAN_INCLUDE vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
  if(ZLANE_GLSLANG AND ZLANE_VULKAN_INCLUDE)
    file(STRINGS ${ZLANE_VULKAN_INCLUDE}/vulkan/vulkan_core.h vulkan_1_3 REGEX "define VK_VERSION_1_3")
    if(vulkan_1_3)
      set(vulkan_found TRUE)
    endif()
  endif()
endif()
zlane_choose_backend(VULKAN ${vulkan_found} "glslang and the Vulkan 1.3 headers")

# The lowering runs on the machine that builds.
set(lowering_found FALSE)
if(ZLANE_WEBGPU OR ZLANE_D3D12)
  find_program(ZLANE_SPIRV_DIS spirv-dis HINTS $ENV{VULKAN_SDK}/bin)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter)
  if(ZLANE_GLSLANG AND ZLANE_SPIRV_DIS AND Python_Interpreter_FOUND)
    set(lowering_found TRUE)
    # It is kept, or choosing another Python for the extension module would make every kernel anew.
    if(NOT EXISTS "${ZLANE_LOWERING_PYTHON}")
      set(ZLANE_LOWERING_PYTHON ${Python_EXECUTABLE} CACHE INTERNAL "")
    endif()
  endif()
endif()

# A browser brings its own WebGPU, and so needs no headers.
set(webgpu_found FALSE)
if(ZLANE_WEBGPU)
  if(Python_Interpreter_FOUND AND NOT EMSCRIPTEN)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('wgpu').submodule_search_locations)"
                    OUTPUT_VARIABLE wgpu_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_path(ZLANE_WEBGPU_INCLUDE wgpu.h HINTS ${wgpu_package} PATH_SUFFIXES resources webgpu NO_CMAKE_FIND_ROOT_PATH
              DOC "The folder of wgpu-native 29's wgpu.h and webgpu.h")
  endif()
  if(ZLANE_WEBGPU_INCLUDE)
    file(STRINGS ${ZLANE_WEBGPU_INCLUDE}/wgpu.h wgpu_29 REGEX "wgpuDeviceCreateShaderModuleTrusted")
  endif()
  if(lowering_found AND (wgpu_29 OR EMSCRIPTEN))
    set(webgpu_found TRUE)
  endif()
endif()
zlane_choose_backend(WEBGPU ${webgpu_found} "glslang, spirv-dis, Python 3.11 and the headers of wgpu-native 29")

set(ZLANE_D3D12_BUILDS amd-32 amd-32-pinned nvidia-32 intel-8 intel-8-pinned other-4
    CACHE STRING "The forms of the kernels to embed for Direct3D 12: see docs/d3d12.md")
set(ZLANE_D3D12_INCLUDE "" CACHE STRING "Folders with d3d12.h and dxgi.h, where the compiler has none")
set(d3d12_found FALSE)
if(ZLANE_D3D12 AND (WIN32 OR ZLANE_D3D12_INCLUDE OR ZLANE_D3D12_STAND_IN))
  # The Windows SDK's comes first, as it has dxil.dll beside it. Without that, older versions do not sign.
  find_program(ZLANE_DXC dxc HINTS "$ENV{WindowsSdkVerBinPath}/x64"
               "$ENV{ProgramFiles\(x86\)}/Windows Kits/10/bin/${CMAKE_VS_WINDOWS_TARGET_PLATFORM_VERSION}/x64"
               $ENV{VULKAN_SDK}/bin)
  if(lowering_found AND ZLANE_DXC)
    set(trial ${PROJECT_BINARY_DIR}/dxc_trial)
    file(WRITE ${trial}.hlsl "[WaveSize(32)] [numthreads(32, 1, 1)] void main() {}\n")
    execute_process(COMMAND ${ZLANE_DXC} -T cs_6_6 -Fo ${trial}.dxil ${trial}.hlsl RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      file(READ ${trial}.dxil signature OFFSET 4 LIMIT 16 HEX)
      if(NOT signature MATCHES "^0+$")
        set(d3d12_found TRUE)
      endif()
    endif()
  endif()
endif()
zlane_choose_backend(D3D12 ${d3d12_found}
                     "Windows as the target, glslang, spirv-dis, Python 3.11, and a DXC that signs shader model 6.6")
