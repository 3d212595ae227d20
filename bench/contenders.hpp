// Who runs each row of a suite, and which rows run.
#pragma once

#include "bench.hpp"

namespace zlane::bench {

/// `Arrays` is a row's data in the memory of a device.
template <class Arrays>
struct Contender {
    using Run = Measurement (*)(const Arrays&, const Options&);

    std::string name;
    Device device;
    Run run;

    template <class Work>
    [[nodiscard]] Measurement measure(const Work& work, const Options& options) const {
        try {
            return run(Arrays(device, work), options);
        } catch (const std::runtime_error& error) {
            return {.contender = name, .failure = error.what()};
        }
    }
};

template <class Arrays>
std::vector<Contender<Arrays>> zlane_on(const std::vector<Device>& devices,
                                        typename Contender<Arrays>::Run run) {
    std::vector<Contender<Arrays>> contenders;
    contenders.reserve(devices.size());
    for (const Device& device : devices) contenders.push_back({device.info().id, device, run});
    return contenders;
}

/// On the first `cuda` device that zlane runs on.
template <class Arrays>
void add_cuda_peer(std::vector<Contender<Arrays>>& contenders, Report& report, const std::string& name,
                   const std::string& description, typename Contender<Arrays>::Run run) {
    for (const auto& contender : contenders) {
        const Device device = contender.device;
        if (device.info().kind != DeviceKind::cuda) continue;
        report.contenders.push_back({name, description + " on " + device.info().name});
        return contenders.push_back({name, device, run});
    }
    report.left_out.push_back({name, "no cuda device is in the run"});
}

/// The recipes that --only names, or all.
template <class Recipes, class Recipe = typename Recipes::value_type>
std::vector<const Recipe*> chosen(const Recipes& recipes, const Options& options) {
    std::vector<const Recipe*> picked;
    std::vector<std::string> names;
    std::string list;
    for (const Recipe& recipe : recipes) {
        list += " " + names.emplace_back(recipe.name);
        if (options.only.empty() || contains(options.only, recipe.name)) picked.push_back(&recipe);
    }
    const auto unknown = std::find_if(options.only.begin(), options.only.end(),
                                      [&](const std::string& name) { return !contains(names, name); });
    if (unknown != options.only.end())
        throw std::runtime_error("there is no workload " + *unknown + "; there are" + list);
    return picked;
}

}  // namespace zlane::bench
