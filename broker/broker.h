// Answers the requests of one ringside.
#pragma once

#include "base/system/broker_wire.h"
#include "base/system/own_rights.h"
#include "broker/event_policy.h"

namespace ringside {

class Broker {
public:
    explicit Broker(Pid client) : client_(client) {}

    // Any bytes from anyone may be given.
    [[nodiscard]] Result<UniqueFd> answer(const Parcel& parcel);

private:
    [[nodiscard]] Result<UniqueFd> greet() const;
    Result<UniqueFd> open_event(const BrokerRequest& request);
    Result<UniqueFd> open_probe(const BrokerRequest& request, int file);
    Result<UniqueFd> read_format(const BrokerRequest& request);
    Result<UniqueFd> raise_priority(Tid thread);

    Pid client_;
    OwnRights rights_;
    EventPolicy policy_;
    bool has_raised_ = false;
};

}  // namespace ringside
