import { AccountsService } from "@proto/accounts_pb";
import { FactCheckService } from "@proto/fact_check_pb";
import { LibraryService } from "@proto/library_pb";
import { ResearchService } from "@proto/research_pb";

export const accounts = AccountsService.method;
export const factCheck = FactCheckService.method;
export const library = LibraryService.method;
export const research = ResearchService.method;
